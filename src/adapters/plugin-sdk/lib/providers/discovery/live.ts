/** A provider's models, as its own list gives them now. */
import { isRecord } from "../../../../../domain/data.js";
import { uniqueStrings } from "../../coerce/lists.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import type { ModelDefinitionConfig, ModelProviderConfig } from "../types.js";
import { getCachedLiveCatalogValue } from "./cache.js";
import { fetchLiveProviderModelRows, headersOf, type ModelListRequest } from "./pages.js";

type Rows = readonly unknown[];
type ReadModelId = (row: unknown) => string | undefined;

interface CachedRequest extends ModelListRequest {
  ttlMs?: number;
  /** In place of the provider, the address and the credential. */
  cacheKeyParts?: readonly unknown[];
}

const keyOf = (params: CachedRequest): readonly unknown[] =>
  params.cacheKeyParts ?? [params.providerId, params.endpoint, [...headersOf(params)]];

export const getCachedLiveProviderModelRows = (
  params: CachedRequest & { shouldCacheRows?(rows: Rows): boolean },
): Promise<Rows> =>
  getCachedLiveCatalogValue<Rows>({
    keyParts: ["model-rows", ...keyOf(params)],
    load: () => fetchLiveProviderModelRows(params),
    shouldCache: params.shouldCacheRows,
    ttlMs: params.ttlMs,
  });

const standardId: ReadModelId = (row) =>
  isRecord(row) && (row.object ?? "model") === "model" ? normalizeOptionalString(row.id) : undefined;

export const idsOf = (rows: Rows, readModelId = standardId): string[] =>
  uniqueStrings(rows.flatMap((row) => readModelId(row) || []));

export const fetchLiveProviderModelIds = async (
  params: ModelListRequest & { readModelId?: ReadModelId },
): Promise<string[]> => idsOf(await fetchLiveProviderModelRows(params), params.readModelId);

export interface LiveProviderParams extends CachedRequest {
  providerConfig: Partial<ModelProviderConfig>;
  models: readonly ModelDefinitionConfig[];
  readModelId?: ReadModelId;
  /** By default the list only says which of `models` are on offer. */
  projectRows?(rows: Rows, fallback: ModelProviderConfig): readonly ModelDefinitionConfig[];
  discoveryMode?: "strict";
}

/** Where asking fails or finds nothing, `models` stand. In `strict` mode an empty list stays empty, and a failure throws. */
export const buildLiveModelProviderConfig = async (params: LiveProviderParams): Promise<ModelProviderConfig> => {
  const { apiKey, models } = params;
  const strict = params.discoveryMode === "strict";
  const fallback = { ...params.providerConfig, ...(apiKey && { apiKey }), models: [...models] } as ModelProviderConfig;
  const project = (rows: Rows): readonly ModelDefinitionConfig[] => {
    if (params.projectRows) return params.projectRows(rows, fallback);
    const offered = new Set(idsOf(rows, params.readModelId));
    return models.filter(({ id }) => offered.has(id));
  };
  try {
    const rows = await getCachedLiveProviderModelRows({
      ...params,
      cacheKeyParts: [...keyOf(params), strict],
      shouldCacheRows: (rows) => strict || project(rows).length > 0,
    });
    const found = project(rows);
    return strict || found.length > 0 ? { ...fallback, models: [...found] } : fallback;
  } catch (error) {
    if (strict) throw error;
    return fallback;
  }
};
