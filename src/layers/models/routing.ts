import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { Open } from "../../domain/contract/values.js";
import { copyData, getIn, isRecord, isText, lowered } from "../../domain/data.js";
import { ModelError, type ModelRef } from "../../domain/models/model.js";
import {
  answering,
  idOf,
  isAliasOf,
  mergedOffers,
  normalizedId,
  type ProviderRegistration,
  providersIn,
  rowsIn,
} from "../../domain/models/offers.js";
import {
  type Backing,
  lacksAddress,
  noAddress,
  type Provider,
  providerIds,
  providerOf,
  providerPath,
  type Route,
  routeOf,
  streamModelOf,
  unknownProvider,
  withStreamModel,
} from "../../domain/models/providers.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Catalogs } from "./catalogs.js";
import type { ModelParts } from "./parts.js";
import { HOOK_TIMEOUT_MS } from "./plugin-access.js";

interface Found extends Backing {
  /** The provider's own id, if it was named by an alias. */
  readonly id: string;
  readonly faults: ReadonlyArray<ModelError>;
}

const notServing = (provider: string, { id }: CatalogEntry): ModelError =>
  new ModelError({
    code: "model_unknown",
    message: `The model provider "${provider}" belongs to the plugin "${id}", which is not loaded.`,
    fix: `Run "chela plugins inspect ${id} --runtime" to see why.`,
  });

/** Finds the route to a model, among the config's providers and the plugins'. */
export class Routing {
  constructor(
    private readonly parts: ModelParts,
    private readonly catalogs: Catalogs,
  ) {}

  /** It runs no catalog, so a catalog may ask for a key. */
  provider(name: string): Effect.Effect<Provider, ModelError> {
    return Effect.gen(this, function* () {
      const id = lowered(name);
      if (this.claimants(id).length > 0) yield* this.parts.plugins.started;
      const plugin = answering(yield* this.parts.plugins.load("registerProvider", id), id);
      return yield* providerOf(this.parts.config.settings, this.ownId(id, plugin), { plugin });
    });
  }

  route(ref: ModelRef, agentId: string): Effect.Effect<Route, ModelError> {
    return Effect.gen(this, function* () {
      const { auth, config, plugins } = this.parts;
      const found = yield* this.find(lowered(ref.provider), agentId);
      const { id: provider, plugin, offer } = found;
      const manifests = this.claimants(provider).map(({ manifest }) => manifest);
      const id = normalizedId(manifests, provider, ref.id);
      let route = yield* routeOf(config.settings, provider, id, found);
      if (plugin) {
        const call = { what: `${provider}'s look-up of ${id}`, timeoutMs: HOOK_TIMEOUT_MS };
        route = yield* yield* plugins.call(plugin.owner, call, () => this.refined(route, found, plugin, agentId));
      }
      if (!lacksAddress(route)) return yield* this.withCatalogKey(route, agentId);
      if (!plugin || offer) return yield* noAddress(route.provider);
      // Most catalogs give nothing while there is no key.
      if (route.provider.needsKey) yield* auth.authOf(route.provider, { agentId });
      return yield* found.faults[0] ?? noAddress(route.provider);
    });
  }

  private withCatalogKey(route: Route, agentId: string): Effect.Effect<Route> {
    const { provider } = route;
    if (!provider.catalogKey) return Effect.succeed(route);
    return Effect.map(this.parts.auth.isSignedIn(provider, agentId), (hasKey) =>
      hasKey ? route : { ...route, provider: { ...provider, apiKey: provider.catalogKey } },
    );
  }

  private claimants(id: string): ReadonlyArray<CatalogEntry> {
    return this.parts.plugins.enabled().filter(({ manifest }) => providersIn(manifest).includes(id));
  }

  /** An alias that the config has a provider for stays that provider. */
  private ownId(name: string, plugin: ProviderRegistration | undefined): string {
    const isAlias = plugin && isAliasOf(name, plugin) && !providerIds(this.parts.config.settings).includes(name);
    return isAlias ? idOf(plugin) : name;
  }

  /** Only a name that neither the config nor a manifest accounts for has every provider's plugin loaded and asked. */
  private find(name: string, agentId: string): Effect.Effect<Found, ModelError> {
    return Effect.gen(this, function* () {
      const { config, plugins } = this.parts;
      const claimants = this.claimants(name);
      const isConfigured = providerIds(config.settings).includes(name);
      const own = yield* providerOf(config.settings, name);
      const isAddressed = Boolean(own.baseUrl ?? own.models);
      // A plugin's `register` may wait for the config's own model, so that must not wait for the plugins.
      if (claimants.length > 0 || !isAddressed) yield* plugins.started;
      let all = yield* plugins.load("registerProvider", name);
      const isStray = claimants.length === 0 && !answering(all, name) && !isAddressed;
      if (isStray) all = yield* plugins.load("registerProvider");
      const plugin = answering(all, name);
      const id = this.ownId(name, plugin);
      const asked = all.filter(
        (it) => it === plugin || (isStray && !plugin) || providersIn(it.owner.manifest).includes(id),
      );
      const serving = [...new Set([...claimants, ...this.claimants(id)])].filter((it) => plugins.isServing(it));
      const manifests = serving.map(({ manifest }) => manifest);
      const { offers, faults } = yield* this.catalogs.survey(asked, manifests, { agentId, withAliases: true });
      const offer = offers.get(id) ?? (plugin && isAliasOf(id, plugin) ? offers.get(idOf(plugin)) : undefined);
      if (plugin || offer) return { id, plugin, offer, faults };
      if (claimants[0] && serving.length === 0 && !own.baseUrl) return yield* notServing(name, claimants[0]);
      if (isConfigured) return { id, faults };
      const [fault] = isStray ? [] : faults;
      const backends = plugins.enabled().flatMap(({ manifest }) => manifest.cliBackends ?? []);
      return yield* fault ?? unknownProvider(config.settings, name, all.map(idOf), backends);
    });
  }

  /** The plugin's hooks for a model, in OpenClaw's order. */
  private async refined(
    usual: Route,
    { offer }: Found,
    plugin: ProviderRegistration,
    agentId: string,
  ): Promise<Either.Either<Route, ModelError>> {
    const { settings } = this.parts.config;
    const [hooks] = plugin.args;
    const { id: provider, models, baseUrl, api } = usual.provider;
    const renamed: unknown = await hooks.normalizeModelId?.({ provider, modelId: usual.model.id });
    const modelId = isText(renamed) ? renamed.trim() : usual.model.id;
    const context: Open = { ...this.parts.plugins.contextFor(agentId), provider, modelId };
    const ids = [...new Set([...rowsIn(models), ...(offer?.models ?? [])].map(({ id }) => String(id)))];

    let dynamic: unknown;
    if (!ids.includes(modelId) || (await hooks.preferRuntimeResolvedModel?.(context))) {
      const describe = (id: string) =>
        Either.getOrUndefined(Either.map(routeOf(settings, provider, id, { plugin, offer }), streamModelOf));
      const getAll = () => ids.flatMap((id) => describe(id) ?? []);
      const find = (of: string, id: string) =>
        lowered(of) === provider && ids.includes(id) ? describe(id) : undefined;
      const lookup = {
        ...context,
        modelRegistry: { find, getAll, getAvailable: getAll },
        providerConfig: { baseUrl, api, ...copyData(Object(getIn(settings, providerPath(settings, provider)))) },
      };
      dynamic = await hooks.resolveDynamicModel?.(lookup);
      if (!dynamic && hooks.prepareDynamicModel) {
        dynamic = (await hooks.prepareDynamicModel(lookup)) ?? (await hooks.resolveDynamicModel?.(lookup));
      }
    }
    const row = isRecord(dynamic) ? { ...dynamic, id: isText(dynamic.id) ? dynamic.id : modelId } : undefined;
    const offers = [offer, row && { models: [row] }].flatMap((it) => (it ? [[provider, it] as const] : []));
    const routed = routeOf(settings, provider, row?.id ?? modelId, {
      plugin,
      offer: mergedOffers(offers).get(provider),
    });
    if (Either.isLeft(routed)) return routed;

    const { model } = routed.right;
    const moved: Open = await hooks.normalizeTransport?.({ ...context, api: model.api, baseUrl: model.baseUrl });
    const route = withStreamModel(routed.right, moved && { api: moved.api, baseUrl: moved.baseUrl });
    const final: unknown = await hooks.normalizeResolvedModel?.({ ...context, model: streamModelOf(route) });
    return Either.right(withStreamModel(route, final));
  }
}
