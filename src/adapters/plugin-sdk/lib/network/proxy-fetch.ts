/** `fetch` through a proxy, for a channel's calls to its own service. None of this is guarded. */
import type { Dispatcher } from "undici";
import { currentEnv, type Env } from "../files/home.js";
import { loadUndici, throughUndici } from "./dispatching-fetch.js";
import { envProxyFor, hasEnvHttpProxyConfigured } from "./env-proxy.js";
import { parseProxyUrl } from "./route.js";

export const PROXY_FETCH_PROXY_URL = Symbol.for("chela.proxy-fetch.url");

const partsOf = (input: string | URL | Request, init?: RequestInit): [string, RequestInit] => {
  if (!(input instanceof Request)) return [String(input), { duplex: "half", ...init }];
  const { url, method, headers, body, signal, redirect } = new Request(input, { duplex: "half", ...init });
  return [url, { method, headers, body, signal, redirect, duplex: "half" }];
};

/** With Chela's own undici, which takes the dispatchers that the SDK makes. */
export const fetchWithRuntimeDispatcher = async (
  input: string | URL | Request,
  init?: Omit<RequestInit, "dispatcher"> & { dispatcher?: Dispatcher },
): Promise<Response> => {
  const [url, request] = partsOf(input, init as RequestInit);
  return throughUndici(url, { ...request, dispatcher: init?.dispatcher } as RequestInit);
};

const fetchVia = (proxyFor: (url: URL) => string | undefined): typeof fetch => {
  const agents = new Map<string, Dispatcher>();
  return async (input, init) => {
    const { ProxyAgent } = await loadUndici();
    const proxy = proxyFor(new URL(input instanceof Request ? input.url : input));
    if (proxy !== undefined && !agents.has(proxy)) agents.set(proxy, new ProxyAgent(parseProxyUrl(proxy, true).href));
    return fetchWithRuntimeDispatcher(input, {
      ...init,
      dispatcher: proxy === undefined ? undefined : agents.get(proxy),
    });
  };
};

export const makeProxyFetch = (proxyUrl: string): typeof fetch =>
  Object.defineProperty(
    fetchVia(() => proxyUrl),
    PROXY_FETCH_PROXY_URL,
    { value: proxyUrl },
  );

export const getProxyUrlFromFetch = (fetchImpl?: typeof fetch): string | undefined =>
  Object(fetchImpl)[PROXY_FETCH_PROXY_URL]?.trim() || undefined;

/** Absent if the environment names no proxy. */
export const resolveProxyFetchFromEnv = (env: Env = currentEnv()): typeof fetch | undefined =>
  hasEnvHttpProxyConfigured("https", env) ? fetchVia((url) => envProxyFor(url, env)) : undefined;

export const bindAbortRelay = (controller: AbortController) => (): void => controller.abort();

/** Some client libraries bring an `AbortSignal` of their own, which `fetch` refuses. */
export const wrapFetchWithAbortSignal =
  (fetchImpl: typeof fetch): typeof fetch =>
  async (input, init) => {
    const request: RequestInit | undefined = init?.body ? { duplex: "half", ...init } : init;
    const foreign: Pick<AbortSignal, "aborted" | "addEventListener" | "removeEventListener"> | null | undefined =
      init?.signal;
    if (!foreign || foreign instanceof AbortSignal) return fetchImpl(input, request);
    const controller = new AbortController();
    const abort = bindAbortRelay(controller);
    if (foreign.aborted) abort();
    foreign.addEventListener("abort", abort);
    try {
      return await fetchImpl(input, { ...request, signal: controller.signal });
    } finally {
      foreign.removeEventListener("abort", abort);
    }
  };

export const resolveFetch = (fetchImpl: typeof fetch = fetch): typeof fetch => wrapFetchWithAbortSignal(fetchImpl);
