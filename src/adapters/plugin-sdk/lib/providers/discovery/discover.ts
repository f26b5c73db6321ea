/** Discovery for providers whose `models` endpoint is like OpenAI's. */
import { type ApiKeyCatalogParams, buildProviderWithKey, isWanted } from "../catalog/api-key.js";
import type { CatalogFamily } from "../catalog/family.js";
import { normalizeProviderId } from "../model-ids.js";
import type { CatalogContext, CatalogCredential, CatalogResult, ModelProviderConfig } from "../types.js";
import { buildLiveModelProviderConfig, type LiveProviderParams } from "./live.js";
import { runLiveProviderCatalog } from "./outcome.js";
import { type AcceptUnknownModel, projectChatModels } from "./project.js";

export interface LiveModelDiscovery
  extends Pick<LiveProviderParams, "buildRequestHeaders" | "readRows" | "projectRows" | "timeoutMs" | "ttlMs"> {
  /** Relative to the provider's `baseUrl`. The default is `models`. */
  endpointPath?: string;
  /** A fixed address. It is asked only while `baseUrl` is `requireBaseUrl`, so a proxy's key never reaches it. */
  endpointUrl?: { url: string; requireBaseUrl: string };
  /** `none` is for a public list, which is asked without a credential. */
  authentication?: "none";
  acceptUnknownModel?: AcceptUnknownModel;
}

interface Options {
  modelDiscovery?: LiveModelDiscovery;
  discoveryMode?: "strict";
}

interface Request extends Options, CatalogCredential, Pick<LiveProviderParams, "providerId" | "fetchGuard" | "signal"> {
  providerConfig: ModelProviderConfig;
}

const withoutEndSlash = (url: string): string => url.trim().replace(/(?<!\/)\/+$/, "");

const endpointOf = ({ providerConfig, modelDiscovery = {} }: Request): string | undefined => {
  const { endpointUrl, endpointPath = "models" } = modelDiscovery;
  const base = withoutEndSlash(providerConfig.baseUrl);
  if (!endpointUrl) return `${base}/${endpointPath.trim().replace(/^\/+/, "")}`;
  return base === withoutEndSlash(endpointUrl.requireBaseUrl) ? endpointUrl.url : undefined;
};

export const buildOpenAICompatibleLiveModelProviderConfig = async (request: Request): Promise<ModelProviderConfig> => {
  const { apiKey, modelDiscovery: options = {} } = request;
  const seed = { ...request.providerConfig, ...(apiKey && { apiKey }) };
  const endpoint = endpointOf(request);
  if (!endpoint) return seed;
  return buildLiveModelProviderConfig({
    ...request,
    ...options,
    ...(options.authentication === "none" && { apiKey: undefined, discoveryApiKey: undefined }),
    endpoint,
    providerConfig: seed,
    models: seed.models,
    ttlMs: options.ttlMs ?? 60_000,
    projectRows: options.projectRows ?? ((rows) => projectChatModels(rows, seed.models, options.acceptUnknownModel)),
  });
};

/** In `strict` mode a failure is reported as an outcome. A list that was never asked for has none. */
export const buildOpenAICompatibleLiveProviderCatalog = (request: Request): Promise<CatalogResult> => {
  const run = async (): Promise<CatalogResult> => ({
    provider: await buildOpenAICompatibleLiveModelProviderConfig(request),
  });
  if (request.discoveryMode !== "strict" || !endpointOf(request)) return run();
  const profileId = request.modelDiscovery?.authentication === "none" ? undefined : request.profileId;
  return runLiveProviderCatalog({ providerId: request.providerId, profileId, run });
};

/** A whole `catalog.run`. It answers `null` while there is no key. */
export const buildOpenAICompatibleProviderCatalog = async (
  params: ApiKeyCatalogParams & Options & { providerAliases?: readonly string[] },
): Promise<CatalogResult> => {
  const { ctx, providerId, providerAliases = [] } = params;
  if (!isWanted(ctx, [providerId, ...providerAliases])) return null;
  const credential = ctx.resolveProviderApiKey(normalizeProviderId(providerId));
  if (!credential.apiKey) return null;
  const providerConfig = await buildProviderWithKey(params, credential.apiKey);
  return buildOpenAICompatibleLiveProviderCatalog({ ...params, ...credential, providerConfig, signal: ctx.signal });
};

/** The catalog members of a provider, for several providers that share one key. Each has an outcome of its own. */
export const buildOpenAICompatibleProviderFamilyCatalog = (
  params: Omit<CatalogFamily, "staticDiscovery"> & Options & { credentialProviderId: string },
): Pick<CatalogFamily, "augmentModelCatalog"> & { catalog: object } => {
  const run = async (ctx: CatalogContext): Promise<CatalogResult> => {
    const wanted = params.entries.filter(({ id }) => isWanted(ctx, [id]));
    const credential = wanted.length > 0 ? ctx.resolveProviderApiKey(params.credentialProviderId) : {};
    if (!credential.apiKey) return null;
    const shared = { ...credential, discoveryMode: params.discoveryMode, signal: ctx.signal };
    const results = await Promise.all(
      wanted.map(async ({ id, buildProvider }) => ({
        id,
        ...(await buildOpenAICompatibleLiveProviderCatalog({
          ...shared,
          providerId: id,
          providerConfig: buildProvider(),
        })),
      })),
    );
    const outcomes = results.flatMap((result) => result.outcomes ?? []);
    return {
      providers: Object.fromEntries(results.flatMap(({ id, provider }) => (provider ? [[id, provider]] : []))),
      ...(outcomes.length > 0 && { outcomes }),
    };
  };
  return {
    catalog: { order: "paired", run, staticRun: params.staticCatalog },
    augmentModelCatalog: params.augmentModelCatalog,
  };
};
