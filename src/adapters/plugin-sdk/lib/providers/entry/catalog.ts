import type { ModelCatalogProvider } from "../../../../../domain/contract/model-providers.js";
import type { Awaitable, Open } from "../../../../../domain/contract/values.js";
import { getIn } from "../../../../../domain/data.js";
import { asRecord } from "../../coerce/records.js";
import { buildSingleProviderApiKeyCatalog, isWanted } from "../catalog/api-key.js";
import { buildManifestModelProviderConfig, findManifestCatalog } from "../catalog/manifest.js";
import type { LiveModelDiscovery } from "../discovery/discover.js";
import { runLiveProviderCatalog } from "../discovery/outcome.js";
import type { CatalogContext, CatalogResult, ModelProviderConfig } from "../types.js";

type Order = "simple" | "profile" | "paired" | "late";
type Run = (ctx: CatalogContext) => Awaitable<CatalogResult>;

interface CustomCatalog {
  run: Run;
  staticRun?: Run;
  order?: Order;
}

interface BuiltCatalog {
  /** Called once there is a key. The default builds the provider from the manifest. */
  buildProvider?(): Awaitable<ModelProviderConfig>;
  /** Needs neither a key nor the network. Without `buildProvider`, the default is the manifest's provider. */
  buildStaticProvider?(): Awaitable<ModelProviderConfig>;
  allowExplicitBaseUrl?: boolean;
  liveModelDiscovery?: boolean | LiveModelDiscovery;
  /** Reports a failure as an outcome, where the default answers a failed discovery with the built-in models. */
  discoveryMode?: "strict";
}

export type EntryCatalogOptions = CustomCatalog | BuiltCatalog;

export interface Catalogs {
  catalog: { order: Order; run: Run };
  staticCatalog?: { order: Order; run: Run };
}

interface Owner {
  id: string;
  /** Every id that the provider answers to. */
  names: readonly string[];
  manifest?: Open;
}

const builtCatalogs = ({ id: providerId, names, manifest }: Owner, options: BuiltCatalog): Catalogs => {
  const { allowExplicitBaseUrl, liveModelDiscovery, discoveryMode } = options;
  const catalog = findManifestCatalog(manifest, providerId);
  if (!options.buildProvider && !catalog) {
    throw new Error(
      `The provider "${providerId}" has no models. Give it catalog.run or catalog.buildProvider, or pass a manifest ` +
        `with modelCatalog.providers.${providerId}.`,
    );
  }
  const fromManifest = (): ModelProviderConfig => buildManifestModelProviderConfig({ providerId, catalog });
  const buildProvider = options.buildProvider ?? fromManifest;
  const buildStatic = options.buildStaticProvider ?? (options.buildProvider ? undefined : fromManifest);

  const run: Run = async (ctx) => {
    if (!isWanted(ctx, names)) return null;
    const params = { ctx, providerId, buildProvider, allowExplicitBaseUrl };
    if (liveModelDiscovery) {
      // Loaded on use, so that registering a provider does not load an HTTP client.
      const { buildOpenAICompatibleProviderCatalog } = await import("../discovery/discover.js");
      const modelDiscovery = liveModelDiscovery === true ? {} : liveModelDiscovery;
      return buildOpenAICompatibleProviderCatalog({ ...params, providerAliases: names, modelDiscovery, discoveryMode });
    }
    const build = (): Promise<CatalogResult> => buildSingleProviderApiKeyCatalog(params);
    return discoveryMode === "strict" ? runLiveProviderCatalog({ providerId, run: build }) : build();
  };
  return {
    catalog: { order: "simple", run },
    ...(buildStatic && { staticCatalog: { order: "simple", run: async () => ({ provider: await buildStatic() }) } }),
  };
};

export const buildCatalogs = (provider: Owner, options: EntryCatalogOptions): Catalogs => {
  if (!("run" in options)) return builtCatalogs(provider, options);
  const { run, staticRun, order = "simple" } = options;
  return { catalog: { order, run }, ...(staticRun && { staticCatalog: { order, run: staticRun } }) };
};

const textRows = (providerId: string, result: CatalogResult, source: "static" | "live"): Open[] =>
  Object.entries(result?.provider ? { [providerId]: result.provider } : (result?.providers ?? {})).flatMap(
    ([provider, config]) => {
      const models = getIn(config, ["models"]);
      return (Array.isArray(models) ? models : [])
        .map(asRecord)
        .flatMap(({ id, name = id }) =>
          id && typeof id === "string" && typeof name === "string"
            ? { kind: "text", provider, model: id, label: name || id, source }
            : [],
        );
    },
  );

/** The same catalogs, as the rows that model pickers show. */
export const asModelCatalog = (providerId: string, { catalog, staticCatalog }: Catalogs): ModelCatalogProvider => ({
  provider: providerId,
  kinds: ["text"],
  ...(staticCatalog && {
    staticCatalog: async (ctx: CatalogContext) => textRows(providerId, await staticCatalog.run(ctx), "static"),
  }),
  liveCatalog: async (ctx: CatalogContext) => textRows(providerId, await catalog.run(ctx), "live"),
});
