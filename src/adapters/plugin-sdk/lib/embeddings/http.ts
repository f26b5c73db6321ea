import { isRecord } from "../../../../domain/data.js";
import { extractErrorCode } from "../errors/inspect.js";
import { readProviderJsonResponse } from "../http/bodies.js";
import { assertOkOrThrowProviderError, ProviderHttpError } from "../http/provider-errors.js";
import { shouldUseEnvHttpProxyForUrl } from "../network/env-proxy.js";
import { fetchWithSsrFGuard, type GuardedFetchOptions } from "../network/guarded-fetch.js";
import type { SsrFPolicy } from "../network/policy.js";
import { retryAsync } from "../timing/retry.js";

export { ssrfPolicyFromHttpBaseUrlAllowedHostname as buildRemoteBaseUrlPolicy } from "../network/policy.js";

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

interface Target {
  url: string;
  ssrfPolicy?: SsrFPolicy;
  fetchImpl?: GuardedFetchOptions["fetchImpl"];
  signal?: AbortSignal;
}

interface Post extends Target {
  headers: Record<string, string>;
  body: unknown;
  errorPrefix: string;
}

/** The connection is released once `onResponse` has settled. */
export const withRemoteHttpResponse = async <T>(
  params: Target & { init?: RequestInit; auditContext?: string; onResponse(response: Response): Promise<T> },
): Promise<T> => {
  const { url, init, signal, fetchImpl, ssrfPolicy: policy, auditContext = "memory-remote" } = params;
  const mode = shouldUseEnvHttpProxyForUrl(url) ? "trusted_env_proxy" : "strict";
  const { response, release } = await fetchWithSsrFGuard({ url, init, signal, fetchImpl, policy, auditContext, mode });
  try {
    return await params.onResponse(response);
  } finally {
    await release();
  }
};

const postJson = <T>({ headers, body, errorPrefix, ...target }: Post): Promise<T> =>
  withRemoteHttpResponse({
    ...target,
    init: { method: "POST", headers, body: JSON.stringify(body) },
    onResponse: async (response) => {
      await assertOkOrThrowProviderError(response, errorPrefix);
      return readProviderJsonResponse<T>(response, errorPrefix, { maxBytes: MAX_RESPONSE_BYTES });
    },
  });

export const postJsonWithRetry = <T>(params: Post & { retryImpl?: typeof retryAsync }): Promise<T> =>
  (params.retryImpl ?? retryAsync)(() => postJson<T>(params), {
    attempts: 3,
    maxDelayMs: 2_000,
    jitter: 0.2,
    shouldRetry: (error) => error instanceof ProviderHttpError && (error.status === 429 || error.status >= 500),
  });

/** `fetch` keeps the reason for a lost connection in its error's cause, which no message would show. */
const explained =
  (url: string) =>
  (error: unknown): never => {
    const code = error instanceof TypeError && extractErrorCode(error.cause);
    throw code ? new TypeError(`${error.message} (${code} at ${new URL(url).host})`, { cause: error.cause }) : error;
  };

/** Posts to an endpoint of OpenAI's kind. The vectors come in the order of their `index`, where they have one. */
export const fetchRemoteEmbeddingVectors = async (params: Post): Promise<number[][]> => {
  const malformed = (why: string): Error => new Error(`${params.errorPrefix}: malformed JSON response (${why})`);
  const { data } = Object(await postJson(params).catch(explained(params.url)));
  if (!Array.isArray(data) || !data.every(isRecord)) throw malformed('"data" is no list of embeddings');
  const { input } = Object(params.body);
  if (Array.isArray(input) && input.length !== data.length)
    throw malformed(`the count of vectors is ${data.length}, and of texts ${input.length}`);
  const byIndex = new Map(data.map(({ index, embedding }, position) => [index ?? position, embedding]));
  return data.map((_, index) => {
    const vector = byIndex.get(index);
    if (Array.isArray(vector) && vector.length > 0 && vector.every(Number.isFinite)) return vector;
    throw malformed(`the vector at index ${index} is missing, or no list of numbers`);
  });
};
