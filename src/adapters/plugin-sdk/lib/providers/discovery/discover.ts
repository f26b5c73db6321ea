import { normalizeOptionalString } from "../../coerce/strings.js";
import { type ApiKeyCatalogParams, buildProviderWithKey } from "../catalog/api-key.js";
import { normalizeProviderId } from "../model-ids.js";
import type { CatalogCredential, CatalogResult, ModelDefinitionConfig, ModelProviderConfig } from "../types.js";
import { getCachedLiveCatalogValue } from "./cache.js";
import { withOutcome } from "./outcome.js";
import { fetchModelRows } from "./pages.js";
import { type AcceptUnknownModel, projectChatModels } from "./project.js";

export interface LiveModelDiscovery {
  /** Relative to the provider's `baseUrl`. The default is `models`. */
  endpointPath?: string;
  /** A fixed address. It is asked only while `baseUrl` is `requireBaseUrl`, so a proxy's key never reaches it. */
  endpointUrl?: { url: string; requireBaseUrl: string };
  /** `none` is for a public list, which is asked without a credential. */
  authentication?: "none";
  /** The default is a bearer token. */
  buildRequestHeaders?(credential: CatalogCredential): Record<string, string> | Headers;
  readRows?(body: unknown): readonly unknown[];
  /** Replaces the built-in reading of rows as chat models. */
  projectRows?(rows: readonly unknown[], fallback: ModelProviderConfig): readonly ModelDefinitionConfig[];
  acceptUnknownModel?: AcceptUnknownModel;
  /** For all pages together. */
  timeoutMs?: number;
  ttlMs?: number;
}

/** What a config holds in place of a key: a variable's name, or a word for a secret that is elsewhere or not needed. */
const MARKERS = [
  /^[A-Z][A-Z0-9_]*_(?:KEY|TOKEN|PROFILE)$/,
  /^(?:secretref-env|oauth):/,
  /^(?:secretref-managed|custom-local|ollama-local|minimax-oauth|gcp-vertex-credentials)$/,
];

const withoutEndSlash = (url: string): string => url.trim().replace(/\/+$/, "");

const endpointOf = (
  baseUrl: string,
  { endpointUrl, endpointPath = "models" }: LiveModelDiscovery,
): string | undefined => {
  const base = withoutEndSlash(baseUrl);
  if (!endpointUrl) return `${base}/${endpointPath.trim().replace(/^\/+/, "")}`;
  return base === withoutEndSlash(endpointUrl.requireBaseUrl) ? endpointUrl.url : undefined;
};

const headersOf = (credential: CatalogCredential, options: LiveModelDiscovery): Headers => {
  const key = normalizeOptionalString(credential.apiKey);
  const apiKey = key && !MARKERS.some((marker) => marker.test(key)) ? key : undefined;
  const token = normalizeOptionalString(credential.discoveryApiKey) ?? apiKey;
  const headers = new Headers(
    options.buildRequestHeaders?.({ apiKey, discoveryApiKey: token }) ??
      (token ? { authorization: `Bearer ${token}` } : {}),
  );
  if (!headers.has("accept")) headers.set("accept", "application/json");
  return headers;
};

/**
 * A provider with the models that its vendor lists now. Where that fails or finds none, the plugin's own models stand,
 * unless `strict` is set: then an empty list stays empty, and a failure is reported as an outcome.
 */
export const discoverCatalog = async (
  params: ApiKeyCatalogParams,
  options: LiveModelDiscovery,
  strict: boolean,
): Promise<CatalogResult> => {
  const { ctx, providerId } = params;
  const resolved = ctx.resolveProviderApiKey(normalizeProviderId(providerId));
  if (!resolved.apiKey) return null;
  const seed = await buildProviderWithKey(params, resolved.apiKey);
  const url = endpointOf(seed.baseUrl, options);
  if (!url) return { provider: seed };
  const credential = options.authentication === "none" ? {} : resolved;

  const project = (rows: readonly unknown[]): readonly ModelDefinitionConfig[] =>
    options.projectRows?.(rows, seed) ?? projectChatModels(rows, seed.models, options.acceptUnknownModel);
  const discover = async (): Promise<{ provider: ModelProviderConfig }> => {
    const headers = headersOf(credential, options);
    const { readRows, timeoutMs = 5000, ttlMs = 60_000 } = options;
    const rows = await getCachedLiveCatalogValue({
      keyParts: ["model-rows", providerId, url, [...headers], strict],
      load: () => fetchModelRows({ url, headers, readRows, timeoutMs, signal: ctx.signal }),
      shouldCache: (rows) => strict || project(rows).length > 0,
      ttlMs,
    });
    const models = project(rows);
    return { provider: strict || models.length > 0 ? { ...seed, models: [...models] } : seed };
  };
  if (strict) return withOutcome({ provider: providerId, profileId: credential.profileId }, discover);
  return discover().catch(() => ({ provider: seed }));
};
