import type { Open } from "../../../../../domain/contract/values.js";
import { findHost } from "../../host.js";
import { fetchWithSsrFGuard } from "../../network/guarded-fetch.js";
import { ssrfPolicyFromHttpBaseUrlAllowedOrigin } from "../../network/policy.js";
import { findConfiguredProvider } from "../model-ids.js";
import {
  resolveProviderHttpRequestConfigWithOriginTrust,
  sanitizeConfiguredModelProviderRequest,
} from "../requests/settings.js";

/** The connection is let go when the body ends, fails or is cancelled. */
const releasing = (body: ReadableStream<Uint8Array>, release: () => Promise<void>): ReadableStream<Uint8Array> => {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  body.pipeTo(writable).then(release, release);
  return readable;
};

/** A `fetch` for a vendor's client library, under the provider's `request` settings for proxy, TLS and private networks. */
export const buildGuardedModelFetch =
  (model: Open, timeoutMs?: number): typeof fetch =>
  async (input, init) => {
    const given = input instanceof Request ? new Request(input, init) : undefined;
    const url = given?.url ?? String(input);
    const provider = findConfiguredProvider(findHost()?.runtime.config.current(), model.provider);
    const { dispatcherPolicy, allowPrivateNetwork, trustConfiguredBaseUrlOrigin } =
      resolveProviderHttpRequestConfigWithOriginTrust({
        baseUrl: model.baseUrl,
        defaultBaseUrl: url,
        request: sanitizeConfiguredModelProviderRequest(provider?.request),
      });
    const trusted = trustConfiguredBaseUrlOrigin && ssrfPolicyFromHttpBaseUrlAllowedOrigin(model.baseUrl ?? "");
    const { method, headers, signal } = given ?? {};
    const { response, release } = await fetchWithSsrFGuard({
      url,
      init: given ? { method, headers, signal, body: given.body && (await given.arrayBuffer()) } : init,
      policy: { ...trusted, allowPrivateNetwork },
      mode: dispatcherPolicy ? "strict" : "trusted_env_proxy",
      dispatcherPolicy,
      timeoutMs: timeoutMs ?? model.requestTimeoutMs,
      auditContext: `${model.provider} model request`,
    });
    if (response.body) return new Response(releasing(response.body, release), response);
    await release();
    return response;
  };
