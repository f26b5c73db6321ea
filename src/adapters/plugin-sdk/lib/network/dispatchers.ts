/** For a plugin that makes its own requests with undici. */
import { createRequire } from "node:module";
import type { Dispatcher } from "undici";
import { currentEnv } from "../files/home.js";
import { withTimeout } from "../timing/with-timeout.js";
import { resolveEnvHttpProxyUrl } from "./env-proxy.js";
import { normalizeHostname } from "./hostnames.js";
import { SsrFBlockedError, type SsrFPolicy } from "./policy.js";
import { admits, type PinnedHostname, pinnedLookup } from "./resolve.js";
import { type PinnedDispatcherPolicy, parseProxyUrl } from "./route.js";

const CLOSE_MS = 100;

/** Loaded on first use, and these callers cannot wait. */
const undici = (): typeof import("undici") => createRequire(import.meta.url)("undici/index.js");

const lookupFor = (
  pinned: PinnedHostname,
  via?: PinnedDispatcherPolicy,
  policy?: SsrFPolicy,
): PinnedHostname["lookup"] => {
  const { hostname } = pinned;
  const fixed = via?.pinnedHostname;
  if (!fixed || normalizeHostname(fixed.hostname) !== hostname) return pinned.lookup;
  if (fixed.addresses.every((address) => admits(policy, hostname, address)))
    return pinnedLookup(hostname, fixed.addresses);
  throw new SsrFBlockedError(`Blocked ${hostname}: it is pinned to a private or special-use address.`);
};

/** Connects to the addresses that were checked. Through a proxy, it is the proxy that resolves the name. */
export const createPinnedDispatcher = (
  pinned: PinnedHostname,
  via?: PinnedDispatcherPolicy,
  policy?: SsrFPolicy,
  timeoutMs?: number,
): Dispatcher => {
  const { Agent, EnvHttpProxyAgent, ProxyAgent } = undici();
  const lookup = lookupFor(pinned, via, policy);
  const limits = timeoutMs ? { headersTimeout: timeoutMs, bodyTimeout: timeoutMs } : {};
  if (via?.mode === "explicit-proxy") {
    return new ProxyAgent({ ...limits, uri: parseProxyUrl(via.proxyUrl, true).href, proxyTls: via.proxyTls });
  }
  const direct = { ...limits, connect: { ...via?.connect, lookup } };
  if (via?.mode !== "env-proxy") return new Agent(direct);
  const { no_proxy, NO_PROXY } = currentEnv();
  const [httpProxy = "", httpsProxy = ""] = [resolveEnvHttpProxyUrl("http"), resolveEnvHttpProxyUrl("https")];
  return new EnvHttpProxyAgent({
    ...direct,
    httpProxy,
    httpsProxy,
    noProxy: no_proxy ?? NO_PROXY ?? "",
    proxyTls: via.proxyTls,
  });
};

/** Never rejects, and cuts off what does not end at once. */
export const closeDispatcher = async (dispatcher?: Dispatcher | null): Promise<void> => {
  const close = async (): Promise<void> => dispatcher?.close();
  await withTimeout(close(), CLOSE_MS)
    .catch(() => dispatcher?.destroy())
    .catch(() => {});
};
