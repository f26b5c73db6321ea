import { assertOkOrThrowHttpError } from "../http/provider-errors.js";
import type { SsrFPolicy } from "../network/policy.js";
import { postMultipartRequest } from "../providers/requests/send.js";
import { type RequestSettings, resolveProviderHttpRequestConfig } from "../providers/requests/settings.js";

export interface MediaEndpoint {
  defaultBaseUrl: string;
  baseUrl?: string;
  /** Sent as a bearer token. */
  apiKey?: string;
  headers?: Record<string, string>;
  request?: RequestSettings;
  allowPrivateNetwork?: boolean;
  ssrfPolicy?: SsrFPolicy;
  timeoutMs?: number;
  signal?: AbortSignal;
  fetchFn?: typeof fetch;
}

/** One guarded POST, of a form or else of JSON. A failing status throws under `label`, and the connection is always let go. */
export const postToProvider = async <A>(
  endpoint: MediaEndpoint,
  { path, body, label }: { path: string; body: FormData | object; label: string },
  read: (response: Response) => Promise<A>,
): Promise<A> => {
  const { apiKey, ssrfPolicy, timeoutMs, signal, fetchFn = fetch } = endpoint;
  const defaultHeaders = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
  const { baseUrl, headers, ...route } = resolveProviderHttpRequestConfig({ ...endpoint, defaultHeaders });
  if (body instanceof FormData) headers.delete("content-type");
  else headers.set("content-type", "application/json");
  const sent = { url: baseUrl + path, headers, body: body instanceof FormData ? body : JSON.stringify(body) };
  const { response, release } = await postMultipartRequest({
    ...sent,
    ...route,
    ssrfPolicy,
    timeoutMs,
    signal,
    fetchFn,
  });
  try {
    await assertOkOrThrowHttpError(response, label);
    return await read(response);
  } finally {
    await release();
  }
};
