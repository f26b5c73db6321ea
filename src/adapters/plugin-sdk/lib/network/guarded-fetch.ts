import type { Dispatcher } from "undici";
import { rememberRequest } from "../http/redaction.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { anySignal, buildTimeoutAbortSignal } from "../timing/timeout-signal.js";
import { dispatchingFetch } from "./dispatching-fetch.js";
import { parseHttpUrl } from "./hostnames.js";
import { SsrFBlockedError } from "./policy.js";
import { type Hop, isRedirect, nextHop, type RedirectOptions } from "./redirects.js";
import { openRoute, type PinnedDispatcherPolicy, type RouteOptions } from "./route.js";

export interface GuardedFetchOptions extends RouteOptions, RedirectOptions {
  url: string;
  init?: RequestInit;
  /** Must pass `init.dispatcher` on, or the connection is not pinned. */
  fetchImpl?: (input: string, init?: RequestInit) => Promise<Response>;
  /** The last word before each request, redirects included. It throws to refuse, and must be synchronous. */
  beforeRequest?: () => void;
  /** Defaults to 3. */
  maxRedirects?: number;
  requireHttps?: boolean;
  /** Overrides `dispatcherPolicy` for one request. */
  resolveDispatcherPolicy?: (url: URL) => PinnedDispatcherPolicy | undefined;
  /** Names the caller in the log line of a refusal, and in a timeout's message. */
  auditContext?: string;
  /** @deprecated With the next option, the same as `mode: "trusted_env_proxy"`. */
  proxy?: "env";
  /** @deprecated See `proxy`. */
  dangerouslyAllowEnvProxyWithoutPinnedDns?: boolean;
  /** For OpenClaw's traffic recorder. Chela records no traffic. */
  capture?: false | Record<string, unknown>;
}

export interface GuardedFetchResult {
  response: Response;
  finalUrl: string;
  /** Closes the connection and stops the timeout, which until then covers the body too. */
  release(): Promise<void>;
  refreshTimeout(): void;
}

export class GuardedFetchRedirectError extends Error {
  override name = "GuardedFetchRedirectError";
  readonly status: number;
  readonly maxRedirects: number;

  constructor({ status, maxRedirects }: { status: number; maxRedirects: number }) {
    super(`Too many redirects: the limit is ${maxRedirects}. Use the final URL, or raise maxRedirects.`);
    this.status = status;
    this.maxRedirects = maxRedirects;
  }
}

const log = createSubsystemLogger("security");

// The errors of `URL`, `Headers` and `fetch` quote what they refuse, which may be a key. These two quote nothing.
const checkedUrl = (text: string, base: URL | undefined, requireHttps: boolean | undefined): URL => {
  const url = parseHttpUrl(text, base);
  const subject = base ? `The URL that ${base.origin} redirects to` : "The URL";
  if (!url) throw new Error(`${subject} is not a valid http:// or https:// URL.`);
  if (requireHttps && url.protocol !== "https:") throw new Error(`${subject} must use https://.`);
  if (url.username || url.password) throw new Error(`${subject} holds credentials. Send them in a header instead.`);
  return url;
};

const checkedHeaders = (headers: RequestInit["headers"]): Headers => {
  try {
    return new Headers(headers);
  } catch {
    throw new TypeError("A request header is not valid. Look for a line break or a non-Latin character in it.");
  }
};

const runLastCheck = (beforeRequest: (() => unknown) | undefined): void => {
  const result = beforeRequest?.();
  if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return;
  Promise.resolve(result).catch(() => {});
  throw new TypeError("beforeRequest returned a promise. It must be synchronous, so that it can stop the request.");
};

/**
 * `fetch` for URLs that cannot be trusted. It follows redirects itself, so that each request has its host judged by
 * the policy, and connects only to the addresses that were judged.
 */
export const fetchWithSsrFGuard = async (options: GuardedFetchOptions): Promise<GuardedFetchResult> => {
  const { init, fetchImpl = fetch, auditContext = "request", requireHttps } = options;
  const maxRedirects = Number.isFinite(options.maxRedirects) ? Math.max(Math.floor(options.maxRedirects ?? 0), 0) : 3;
  const trustsEnvProxy = options.proxy === "env" && options.dangerouslyAllowEnvProxyWithoutPinnedDns === true;
  const mode = options.mode ?? (trustsEnvProxy ? "trusted_env_proxy" : "strict");
  const first: Hop = {
    url: checkedUrl(options.url, undefined, requireHttps),
    method: init?.method?.toUpperCase() ?? "GET",
    headers: checkedHeaders(init?.headers),
    body: init?.body,
  };
  const { signal, cleanup, refresh } = buildTimeoutAbortSignal({
    timeoutMs: options.timeoutMs,
    signal: anySignal(options.signal, init?.signal),
    operation: auditContext,
    url: options.url,
  });

  let hop = first;
  let dispatcher: Dispatcher | undefined;
  let response: Response | undefined;
  const hangUp = async (): Promise<void> => {
    // Not awaited: cancelling waits for the reader of any clone, and fails if the body is being read.
    response?.body?.cancel().catch(() => {});
    await dispatcher?.destroy();
    dispatcher = undefined;
  };
  const release = (): Promise<void> => {
    cleanup();
    return hangUp();
  };

  try {
    for (let redirects = 0; ; redirects++) {
      const { url, ...redirected } = hop;
      const request = hop === first ? init : { ...init, ...redirected };
      const dispatcherPolicy = options.resolveDispatcherPolicy?.(new URL(url)) ?? options.dispatcherPolicy;
      dispatcher = await openRoute(url, { ...options, mode, dispatcherPolicy, signal });
      signal?.throwIfAborted();
      runLastCheck(options.beforeRequest);
      // Node's types describe the dispatcher of its own, older copy of undici.
      const pinned = { dispatcher } as RequestInit;
      response = await dispatchingFetch(fetchImpl)(url.href, { ...request, ...pinned, signal, redirect: "manual" });

      const { status, headers } = response;
      if (!isRedirect(status)) {
        rememberRequest(response, first);
        return { response, finalUrl: url.href, release, refreshTimeout: refresh };
      }
      const location = headers.get("location");
      if (!location) throw new Error(`${url.origin} answered with a redirect (${status}) that has no Location header.`);
      if (redirects >= maxRedirects) throw new GuardedFetchRedirectError({ status, maxRedirects });
      hop = nextHop(hop, status, checkedUrl(location, url, requireHttps), options);
      await hangUp();
    }
  } catch (error) {
    if (error instanceof SsrFBlockedError) log.warn(`${auditContext}: ${error.message}`, { origin: hop.url.origin });
    await release();
    throw error;
  }
};

export const GUARDED_FETCH_MODE = {
  STRICT: "strict",
  TRUSTED_ENV_PROXY: "trusted_env_proxy",
  TRUSTED_EXPLICIT_PROXY: "trusted_explicit_proxy",
} as const;

const inMode =
  (mode: GuardedFetchOptions["mode"]) =>
  (options: GuardedFetchOptions): GuardedFetchOptions => ({ ...options, mode });

export const withStrictGuardedFetchMode = inMode("strict");
export const withTrustedEnvProxyGuardedFetchMode = inMode("trusted_env_proxy");
export const withTrustedExplicitProxyGuardedFetchMode = inMode("trusted_explicit_proxy");
