import type { Open } from "../../../../../domain/contract/values.js";
import type { ModelDefinitionConfig, ModelProviderConfig } from "../types.js";
import { buildManifestModelProviderConfig } from "./manifest.js";

export interface FamilyMember {
  id: string;
  label: string;
  baseUrl: string;
  models: ModelDefinitionConfig[];
  buildProvider(): ModelProviderConfig;
}

export interface CatalogFamily {
  entries: FamilyMember[];
  /** For the plugin's discovery entry, which lists models before the plugin itself is loaded. */
  staticDiscovery: Open[];
  staticCatalog(): Promise<{ providers: Record<string, ModelProviderConfig> }>;
  augmentModelCatalog(): Open[];
}

/** The offline catalogs of a plugin whose manifest lists several providers. */
export const buildManifestProviderCatalogFamily = (params: {
  surfaces: readonly { id: string; label: string; catalog: unknown }[];
  docsPath?: string;
}): CatalogFamily => {
  const entries = params.surfaces.map(({ id, label, catalog }): FamilyMember => {
    const buildProvider = (): ModelProviderConfig => buildManifestModelProviderConfig({ providerId: id, catalog });
    const { baseUrl, models } = buildProvider();
    return { id, label, baseUrl, models, buildProvider };
  });
  return {
    entries,
    staticDiscovery: entries.map(({ id, label, buildProvider }) => ({
      id,
      label,
      docsPath: params.docsPath ?? "/providers/models",
      auth: [],
      staticCatalog: { order: "simple", run: async () => ({ provider: buildProvider() }) },
    })),
    staticCatalog: async () => ({
      providers: Object.fromEntries(entries.map((entry) => [entry.id, entry.buildProvider()])),
    }),
    augmentModelCatalog: () =>
      entries.flatMap(({ id: provider, models }) =>
        models.map(({ id, name, reasoning, input, contextWindow }) => ({
          provider,
          id,
          name,
          reasoning,
          input: [...input],
          contextWindow,
        })),
      ),
  };
};
