import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type { Awaitable, Open } from "../../domain/contract/values.js";
import { asModelError, type ModelError } from "../../domain/models/model.js";
import type { ProviderRegistration } from "../../domain/models/offers.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Method, Registration } from "../../domain/registrations/row.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { type ProviderCall, Providers } from "../../services/plugins/providers.js";
import { Environment } from "../../services/ports/environment.js";

export type AccessNeeds = Environment | HostConfig | PluginCatalog | RunningHost;

/** For a catalog, and for each group of hooks. A stream has the silence watchdog in its place. */
export const HOOK_TIMEOUT_MS = 15_000;

/** `Models` is built before any plugin loads, and also where none ever will. This is its way to them. */
export class PluginAccess {
  private readonly running: RunningHost["Type"];

  constructor(private readonly services: Context.Context<AccessNeeds>) {
    this.running = Context.get(services, RunningHost);
  }

  enabled(): ReadonlyArray<CatalogEntry> {
    return Context.get(this.services, PluginCatalog).plugins.filter(({ enablement }) => enablement.enabled);
  }

  /** A plugin that has been set aside offers nothing, since its models would be called without its hooks. */
  isServing({ id }: CatalogEntry): boolean {
    return this.running.built(Plugins)?.current().outcomes.get(id)?.status === "loaded";
  }

  /** A reload has not replaced it. */
  isCurrent(registration: ProviderRegistration): boolean {
    return this.loaded("registerProvider").some(({ owner }) => owner.generation === registration.owner.generation);
  }

  /** Ends once the plugins that start with the host have loaded, or at once if there will be none. */
  readonly started: Effect.Effect<void> = Effect.suspend(() =>
    this.running.services()
      ? Effect.void
      : Effect.ignore(Effect.tryPromise((signal) => this.running.call(Effect.void, signal))),
  );

  /** All that is registered, once the waiting plugins that promise `id`, or anything, have loaded. */
  load<M extends Method>(method: M, id?: string): Effect.Effect<ReadonlyArray<Registration<M>>, ModelError> {
    const finding = this.running.built(Providers)?.find(method, id);
    if (!finding) return Effect.succeed([]);
    return Effect.mapBoth(finding, { onFailure: asModelError, onSuccess: () => this.loaded(method) });
  }

  call<A>(owner: Owner, call: ProviderCall, body: (signal: AbortSignal) => Awaitable<A>): Effect.Effect<A, ModelError> {
    // There is an owner only once there is a host.
    const providers = this.running.built(Providers) as Providers["Type"];
    return Effect.mapError(providers.call(owner, call, body), asModelError);
  }

  /** What every hook's context starts from. */
  contextFor(agentId: string): Open {
    const config = Context.get(this.services, HostConfig);
    const { variables } = Context.get(this.services, Environment);
    return { config: config.current(), env: { ...variables }, agentId, ...config.foldersOf(agentId) };
  }

  private loaded<M extends Method>(method: M): ReadonlyArray<Registration<M>> {
    return registered(this.running.registry(), method);
  }
}
