/** Providers for endpoints of OpenAI's kind. */
import type {
  EmbeddingInput,
  EmbeddingProvider,
  EmbeddingProviderCallOptions,
  EmbeddingProviderCreateOptions,
  MemoryEmbeddingProvider,
} from "../../../../domain/contract/embeddings.js";
import { isText } from "../../../../domain/data.js";
import { normalizeResolvedSecretInputString } from "../credentials/secret-input.js";
import { joinHeaders } from "../http/headers.js";
import { parseHttpUrl } from "../network/hostnames.js";
import type { SsrFPolicy } from "../network/policy.js";
import { requireHost } from "../require-host.js";
import { buildRemoteBaseUrlPolicy, fetchRemoteEmbeddingVectors } from "./http.js";

export interface RemoteEmbeddingClient {
  baseUrl: string;
  headers: Record<string, string>;
  model: string;
  ssrfPolicy?: SsrFPolicy;
  fetchImpl?: typeof fetch;
}

interface Destination {
  provider: string;
  options: EmbeddingProviderCreateOptions;
  defaultBaseUrl: string;
  /** Chela's own: the endpoint may need no key. */
  keyless?: boolean;
}

/** A base URL's query is kept. */
export const resolveEmbeddingEndpointUrl = (baseUrl: string, endpoint: string): string =>
  baseUrl.trim().replace(/(?<!\/)\/*(?=[?#]|$)/, () => `/${endpoint.replace(/^\/+/, "")}`);

/** Whether `baseUrl` is the provider's own, and so may be sent the provider's key and headers. */
export const embeddingProviderOwnsDestination = (params: { baseUrl: string; providerBaseUrl?: string }): boolean => {
  const [one, other] = [params.baseUrl, params.providerBaseUrl ?? ""].map(
    (url) => parseHttpUrl(resolveEmbeddingEndpointUrl(url, ""))?.href,
  );
  return one !== undefined && one === other;
};

const noKey = (provider: string, baseUrl: string): Error => {
  const message = `There is no ${provider} key for ${parseHttpUrl(baseUrl)?.origin}. Set memory.search.remote.apiKey.`;
  return Object.assign(new Error(message), { code: "embedding_key_missing" });
};

export const resolveRemoteEmbeddingBearerClient = async (
  params: Destination,
): Promise<Omit<RemoteEmbeddingClient, "model">> => {
  const { provider, options, defaultBaseUrl, keyless } = params;
  const { remote = {}, config: cfg, agentDir } = options;
  const own = cfg?.models?.providers?.[provider];
  const providerBaseUrl = [own?.baseUrl].find(isText)?.trim() ?? defaultBaseUrl;
  const baseUrl = remote.baseUrl?.trim() || providerBaseUrl;
  if (!parseHttpUrl(baseUrl)) throw new Error("Set memory.search.remote.baseUrl to an http:// or https:// URL.");
  const isOwn = embeddingProviderOwnsDestination({ baseUrl, providerBaseUrl });
  const hasOwnHeader = Object.keys(remote.headers ?? {}).some((name) => name.toLowerCase() === "authorization");

  let apiKey = normalizeResolvedSecretInputString({ value: remote.apiKey, path: "memory.search.remote.apiKey" });
  if (!apiKey && !hasOwnHeader && isOwn) {
    const { modelAuth } = requireHost("resolveRemoteEmbeddingBearerClient").runtime;
    ({ apiKey } = await modelAuth.resolveApiKeyForProvider({ provider, cfg, agentDir }));
  }
  if (!apiKey && !hasOwnHeader && !isOwn && !keyless) throw noKey(provider, baseUrl);
  const inherited = Object.entries(isOwn ? (own?.headers ?? {}) : {}).map(([name, value]) => [
    name,
    normalizeResolvedSecretInputString({ value, path: `models.providers.${provider}.headers.${name}` }) ?? "",
  ]);
  const headers = joinHeaders(
    { "Content-Type": "application/json", ...(apiKey && { Authorization: `Bearer ${apiKey}` }) },
    Object.fromEntries(inherited),
    remote.headers,
  );
  return { baseUrl, headers, ssrfPolicy: buildRemoteBaseUrlPolicy(baseUrl) };
};

export const resolveRemoteEmbeddingClient = async (
  params: Destination & { normalizeModel(model: string): string },
): Promise<RemoteEmbeddingClient> => ({
  ...(await resolveRemoteEmbeddingBearerClient(params)),
  model: params.normalizeModel(params.options.model),
});

/** It has both shapes, so either registration takes it. */
export const createRemoteEmbeddingProvider = (params: {
  id: string;
  client: RemoteEmbeddingClient;
  errorPrefix: string;
  maxInputTokens?: number;
  /** More fields for a request's body. */
  buildRequestFields?(kind: "query" | "document"): Record<string, unknown>;
}): EmbeddingProvider & Pick<MemoryEmbeddingProvider, "embedQuery"> => {
  const { id, client, errorPrefix, maxInputTokens } = params;
  const embedBatch = async (inputs: EmbeddingInput[], { signal, inputType }: EmbeddingProviderCallOptions = {}) => {
    if (inputs.length === 0) return [];
    const input = inputs.map((each) => (typeof each === "string" ? each : each.text));
    const fields = params.buildRequestFields?.(inputType === "query" ? "query" : "document");
    const url = resolveEmbeddingEndpointUrl(client.baseUrl, "embeddings");
    const body = { model: client.model, input, ...fields };
    return fetchRemoteEmbeddingVectors({ ...client, url, signal, errorPrefix, body });
  };
  const embed: EmbeddingProvider["embed"] = async (input, options) => (await embedBatch([input], options)).flat();
  return {
    id,
    model: client.model,
    ...(maxInputTokens && { maxInputTokens }),
    embed,
    embedQuery: (text, options) => embed(text, { ...options, inputType: "query" }),
    embedBatch,
  };
};
