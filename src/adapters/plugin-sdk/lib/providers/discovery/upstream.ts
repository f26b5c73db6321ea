/** A public feed in the form of models.dev describes the models, and the provider's own list says which a key may use. */

import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields, getIn, isRecord, lowered } from "../../../../../domain/data.js";
import { uniqueStrings } from "../../coerce/lists.js";
import { asNonNegativeFiniteNumber, asPositiveSafeInteger } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { parseHttpUrl } from "../../network/hostnames.js";
import { mapFields } from "../fields.js";
import type { CatalogCredential, ModelDefinitionConfig, ModelProviderConfig } from "../types.js";
import { getCachedLiveCatalogValue } from "./cache.js";
import { buildLiveModelProviderConfig, idsOf } from "./live.js";
import { fetchCatalogPage, type ModelListRequest } from "./pages.js";

interface Entry {
  model: ModelDefinitionConfig;
  status?: "deprecated" | "preview";
  replacedBy?: string;
}

/** By model id, in lower case. */
export type ProviderCatalogSnapshot = ReadonlyMap<string, Entry>;

type FeedRequest = Pick<ModelListRequest, "fetchGuard" | "signal" | "timeoutMs">;

/** One provider's part of the feed. All providers share one download. */
export const getCachedUpstreamProviderCatalog = async (
  params: FeedRequest & { endpoint: string; providerId: string; ttlMs?: number },
): Promise<Open | undefined> => {
  const { endpoint, providerId, fetchGuard, signal, timeoutMs = 15_000, ttlMs = 300_000 } = params;
  const request = { endpoint, providerId, fetchGuard, signal, timeoutMs, requireHttps: true };
  const load = async (): Promise<unknown> => (await fetchCatalogPage(request, endpoint, 16 * 1024 * 1024)).body;
  const feed = await getCachedLiveCatalogValue({ keyParts: ["upstream-feed", endpoint], load, ttlMs });
  const provider = getIn(feed, [providerId]);
  return isRecord(provider) && isRecord(provider.models) ? provider : undefined;
};

const APIS = new Map([
  ["@ai-sdk/openai-compatible", "openai-completions"],
  ["@ai-sdk/openai", "openai-responses"],
  ["@ai-sdk/anthropic", "anthropic-messages"],
  ["@ai-sdk/google", "google-generative-ai"],
]);

const ratesOf = (cost: unknown): Open =>
  mapFields(
    { input: "input", output: "output", cacheRead: "cache_read", cacheWrite: "cache_write" },
    (key) => asNonNegativeFiniteNumber(getIn(cost, [key])) ?? 0,
  );

const costOf = (cost: Open | undefined): Open => {
  const [base, long] = [ratesOf(cost), cost?.context_over_200k];
  if (!long) return base;
  const tiers = [
    { ...base, range: [0, 200_000] },
    { ...ratesOf(long), range: [200_000] },
  ];
  return { ...base, tieredPricing: tiers };
};

const compatOf = (row: Open, api: string): Open => {
  const efforts = Array.isArray(row.reasoning_options)
    ? uniqueStrings(
        row.reasoning_options
          .flatMap((option: Open) => (option?.type === "effort" && Array.isArray(option.values) ? option.values : []))
          .flatMap((effort: unknown) => (effort === null ? "none" : (normalizeOptionalString(effort) ?? []))),
      )
    : undefined;
  return {
    supportsUsageInStreaming: true,
    maxTokensField: "max_tokens",
    ...(typeof row.tool_call === "boolean" && { supportsTools: row.tool_call }),
    ...(efforts && { supportsReasoningEffort: efforts.length > 0, supportedReasoningEfforts: efforts }),
    ...(api === "openai-completions" && { supportsDeveloperRole: false, supportsStrictMode: false }),
  };
};

interface Projection {
  providerId: string;
  provider: Open;
  seed: ProviderCatalogSnapshot;
  defaultBaseUrl: string;
  anthropicBaseUrl: string;
  decorateModel?(model: ModelDefinitionConfig): ModelDefinitionConfig;
}

/** A row that names another origin is left out, so the feed cannot say where the user's key goes. */
const modelOf = (row: Open, params: Projection): ModelDefinitionConfig | undefined => {
  const { provider, defaultBaseUrl } = params;
  const id = normalizeOptionalString(row.id);
  const api = APIS.get(row.provider?.npm ?? provider.npm ?? "@ai-sdk/openai-compatible");
  const [contextWindow, maxTokens, input] = ["context", "output", "input"].map((limit) =>
    asPositiveSafeInteger(row.limit?.[limit]),
  );
  const baseUrl = String(row.provider?.api ?? provider.api ?? defaultBaseUrl);
  const isOwn = parseHttpUrl(baseUrl)?.origin === new URL(defaultBaseUrl).origin;
  if (!id || !api || !contextWindow || !maxTokens || !isOwn) return undefined;
  return definedFields({
    id,
    name: normalizeOptionalString(row.name) ?? id,
    provider: params.providerId,
    api,
    baseUrl: api === "anthropic-messages" ? params.anthropicBaseUrl : baseUrl,
    reasoning: row.reasoning === true,
    input: row.modalities?.input?.includes?.("image") ? ["text", "image"] : ["text"],
    cost: costOf(row.cost),
    contextWindow,
    contextTokens: input && input <= contextWindow ? input : undefined,
    maxTokens,
    compat: compatOf(row, api),
  });
};

export const projectUpstreamProviderCatalogSnapshot = (params: Projection): ProviderCatalogSnapshot => {
  const snapshot = new Map(params.seed);
  for (const row of Object.values(params.provider.models).filter(isRecord)) {
    const model = modelOf(row, params);
    if (!model) continue;
    const status = row.status === "deprecated" && ({ status: "deprecated" } as const);
    snapshot.set(lowered(model.id), { model: params.decorateModel?.(model) ?? model, ...status });
  }
  return snapshot;
};

/** The snapshot's models that `rows` offer, in their order, less those that have a status. */
export const projectProviderCatalogSnapshotRows = (
  rows: readonly unknown[],
  snapshot: ProviderCatalogSnapshot,
): ModelDefinitionConfig[] =>
  uniqueStrings(idsOf(rows).map(lowered)).flatMap((id) => {
    const entry = snapshot.get(id);
    return entry && !entry.status ? entry.model : [];
  });

export const listProviderCatalogSnapshotEntries = (snapshot: ProviderCatalogSnapshot): Open[] =>
  [...snapshot.values()].map(({ model: { cost, maxTokens, ...model }, ...lifecycle }) => ({ ...model, ...lifecycle }));

interface UpstreamCatalog {
  getSnapshot(): ProviderCatalogSnapshot;
  /** Gives nothing if the feed lacks the provider. */
  refreshMetadata(request?: FeedRequest): Promise<ProviderCatalogSnapshot | undefined>;
  buildStaticProvider(apiKey?: string): ModelProviderConfig;
  /** A feed that fails leaves the last snapshot in force. A model list that fails throws. */
  buildLiveProvider(request?: FeedRequest & CatalogCredential): Promise<ModelProviderConfig>;
}

export const createUpstreamProviderCatalog = (
  options: Omit<Projection, "provider" | "defaultBaseUrl"> & {
    upstreamSeed?: ProviderCatalogSnapshot;
    providerConfig: { baseUrl: string };
    metadataEndpoint: string;
    modelsEndpoint: string;
    isStaticEntryActive(entry: Entry | undefined): boolean;
    timeoutMs?: number;
    ttlMs?: number;
    auditContext?: string;
  },
): UpstreamCatalog => {
  const { providerId, providerConfig, seed, upstreamSeed = seed } = options;
  let snapshot = seed;
  const refreshMetadata: UpstreamCatalog["refreshMetadata"] = async (request) => {
    const provider = await getCachedUpstreamProviderCatalog({
      ...request,
      providerId,
      endpoint: options.metadataEndpoint,
    });
    if (!provider) return undefined;
    const defaultBaseUrl = providerConfig.baseUrl;
    snapshot = projectUpstreamProviderCatalogSnapshot({ ...options, provider, seed: upstreamSeed, defaultBaseUrl });
    return snapshot;
  };
  const staticModels = (): ModelDefinitionConfig[] =>
    [...seed].flatMap(([id, { model }]) => (options.isStaticEntryActive(snapshot.get(id)) ? model : []));
  return {
    getSnapshot: () => snapshot,
    refreshMetadata,
    buildStaticProvider: (apiKey) => ({ ...providerConfig, ...(apiKey && { apiKey }), models: staticModels() }),
    buildLiveProvider: async (request = {}) => {
      if (!request.apiKey && !request.discoveryApiKey) return { ...providerConfig, models: staticModels() };
      await refreshMetadata(request).catch(() => {});
      return buildLiveModelProviderConfig({
        ...options,
        ...request,
        endpoint: options.modelsEndpoint,
        models: staticModels(),
        discoveryMode: "strict",
        projectRows: (rows) => projectProviderCatalogSnapshotRows(rows, snapshot),
      });
    },
  };
};
