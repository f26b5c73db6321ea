import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { Need } from "../../domain/plugins/activation.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import type { Basis } from "../../domain/reload/plan.js";

/**
 * The live registry. Building this service loads the plugins that start with the host. `Reloads` decides what to load
 * or unload later, and makes one such call at a time.
 */
export class Plugins extends Context.Tag("chela/Plugins")<
  Plugins,
  {
    readonly current: () => Snapshot;
    /** Ends once each service of those first plugins has started, failed or run out of time. */
    readonly readyToListen: Effect.Effect<void>;
    /** The same, once the full entries that were deferred have loaded too. Waiting for it loads them, as `ensure` does. */
    readonly started: Effect.Effect<void>;
    readonly isStarted: () => boolean;
    /**
     * Set while a plugin's services are being handed from one generation to the next, and ends when they have been. A
     * new call to that plugin waits for it, holding no generation, and then looks the plugin up again. A call that has
     * found no plugin gives no id, and waits for any, since what a service offers is absent between its stop and its
     * next start.
     */
    readonly handover: (pluginId?: string) => Effect.Effect<void> | undefined;
    /**
     * The same for a run of handlers, which then looks them up again. The wait has a time limit, unless it is
     * `unhurried`: nothing is waiting for that run.
     */
    readonly pauseFor: (
      handlers: ReadonlyArray<{ readonly owner: Owner }>,
      unhurried?: boolean,
    ) => Effect.Effect<void> | undefined;
    /** Whether a reload has stopped what this generation had running. */
    readonly hasStopped: (owner: Owner) => boolean;
    /**
     * Loads the waiting plugins that `need` calls for, each once however many ask. While a required one cannot serve,
     * this fails, so that nothing runs without it.
     */
    readonly ensure: (need: Need) => Effect.Effect<Snapshot, RequiredPluginError | HostUnavailable>;
    /** The plugins that have an outcome. */
    readonly tried: () => ReadonlyMap<string, Basis>;
    /** Those of `enabled` that have not been tried are the waiting ones from now on. */
    readonly expect: (enabled: ReadonlyArray<CatalogEntry>) => Effect.Effect<void>;
    /** Puts a new generation in force, or gives the reason why it could not. One that was serving then still is. */
    readonly load: (plugin: CatalogEntry) => Effect.Effect<Problem | undefined>;
    /** Has a new generation register and ends it, unstarted. It fails if a host could not start with that one. */
    readonly rehearse: (plugin: CatalogEntry) => Effect.Effect<void, RequiredPluginError>;
    readonly unload: (pluginId: string) => Effect.Effect<void>;
  }
>() {}
