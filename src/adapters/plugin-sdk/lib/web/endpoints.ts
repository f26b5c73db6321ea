/** The fetch guard at three levels of trust. Each holds the connection open for `run`, then closes it. */
import { readProviderResponseErrorText } from "../http/bodies.js";
import { ProviderHttpError } from "../http/provider-errors.js";
import { redact } from "../http/redaction.js";
import { fetchWithSsrFGuard, type GuardedFetchOptions } from "../network/guarded-fetch.js";
import { parseHttpUrl } from "../network/hostnames.js";
import type { SsrFPolicy } from "../network/policy.js";

export type WebEndpointOptions = Omit<
  GuardedFetchOptions,
  "policy" | "mode" | "proxy" | "dangerouslyAllowEnvProxyWithoutPinnedDns"
> & { timeoutSeconds?: number };

type Endpoint = <T>(
  options: WebEndpointOptions,
  run: (result: { response: Response; finalUrl: string }) => Promise<T>,
) => Promise<T>;

const endpoint =
  (mode: GuardedFetchOptions["mode"], policyFor: (url: string) => SsrFPolicy): Endpoint =>
  async (options, run) => {
    const timeoutMs = options.timeoutMs ?? (options.timeoutSeconds ?? 0) * 1000;
    const policy = policyFor(options.url);
    const { response, finalUrl, release } = await fetchWithSsrFGuard({ ...options, mode, policy, timeoutMs });
    try {
      return await run({ response, finalUrl });
    } finally {
      await release();
    }
  };

/** For a URL that a model or a page chose: public addresses only, and no proxy. */
export const withStrictWebToolsEndpoint = endpoint("strict", () => ({}));

/** For a provider's own API: that host only, which a proxy may resolve or give a fake address. */
export const withTrustedWebToolsEndpoint = endpoint("trusted_env_proxy", (url) => ({
  allowRfc2544BenchmarkRange: true,
  allowIpv6UniqueLocalRange: true,
  hostnameAllowlist: [parseHttpUrl(url)?.hostname ?? ""],
}));

/** For a URL that the operator configured, which may be private. */
export const withSelfHostedWebToolsEndpoint = endpoint("trusted_env_proxy", () => ({ allowPrivateNetwork: true }));

interface SearchRequest {
  url: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

const responseOnly =
  (open: Endpoint) =>
  <T>(request: SearchRequest & { init: RequestInit }, run: (response: Response) => Promise<T>): Promise<T> =>
    open(request, ({ response }) => run(response));

export const withTrustedWebSearchEndpoint = responseOnly(withTrustedWebToolsEndpoint);
export const withSelfHostedWebSearchEndpoint = responseOnly(withSelfHostedWebToolsEndpoint);

const apiError = async (response: Response, label: string, maxBytes = 64_000): Promise<Error> => {
  const { status, statusText } = response;
  const body = await readProviderResponseErrorText(response, maxBytes).catch(() => "");
  return new ProviderHttpError(`${label} API error (${status}): ${body || redact(statusText, { response })}`, {
    status,
  });
};

export const throwWebSearchApiError = async (response: Response, providerLabel: string): Promise<never> => {
  throw await apiError(response, providerLabel);
};

/** Posts JSON with a bearer key. `extraHeaders` cannot replace the key or the content types. */
export const postTrustedWebToolsJson = <T>(
  params: SearchRequest & {
    apiKey: string;
    body: Record<string, unknown>;
    errorLabel: string;
    maxErrorBytes?: number;
    extraHeaders?: Record<string, string>;
  },
  parseResponse: (response: Response) => Promise<T>,
): Promise<T> => {
  const { url, timeoutSeconds, signal, apiKey, body, extraHeaders = {} } = params;
  const headers = {
    ...Object.fromEntries(Object.entries(extraHeaders).map(([name, value]) => [name.toLowerCase(), value])),
    accept: "application/json",
    authorization: `Bearer ${apiKey}`,
    "content-type": "application/json",
  };
  const init = { method: "POST", headers, body: JSON.stringify(body) };
  return withTrustedWebSearchEndpoint({ url, timeoutSeconds, signal, init }, async (response) => {
    if (!response.ok) throw await apiError(response, params.errorLabel, params.maxErrorBytes);
    return parseResponse(response);
  });
};

/** Where a citation's redirects end, or the URL itself if they cannot be followed within five seconds. */
export const resolveCitationRedirectUrl = (url: string): Promise<string> =>
  withStrictWebToolsEndpoint({ url, init: { method: "HEAD" }, timeoutSeconds: 5 }, async (end) => end.finalUrl).catch(
    () => url,
  );
