import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { HostUnavailable, RequiredPluginError } from "../domain/errors.js";
import type { Need } from "../domain/plugins/activation.js";
import type { Snapshot } from "../domain/registrations/snapshot.js";

/** The live registry. Building this service loads the plugins that start with the host. */
export class Plugins extends Context.Tag("chela/Plugins")<
  Plugins,
  {
    readonly current: () => Snapshot;
    /**
     * Set while a plugin's services are being handed from one generation to the next. A new call to that plugin waits
     * for it, holding no generation, and then looks the plugin up again.
     */
    readonly handover: (pluginId: string) => Promise<void> | undefined;
    /**
     * Loads the waiting plugins that `need` calls for, each once however many ask. If a required one cannot serve,
     * this fails from then on, so that nothing runs without it.
     */
    readonly ensure: (need: Need) => Effect.Effect<Snapshot, RequiredPluginError | HostUnavailable>;
  }
>() {}
