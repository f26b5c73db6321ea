/** How one request leaves the machine: straight to checked addresses, or through a proxy. */
import { isIP } from "node:net";
import type { Dispatcher } from "undici";
import { findHost } from "../host.js";
import { loadUndici } from "./dispatching-fetch.js";
import { envProxyFor } from "./env-proxy.js";
import { normalizeHostname } from "./hostnames.js";
import { resolveSsrFPolicyForUrl } from "./policy.js";
import {
  assertHostnameAllowed,
  type LookupFn,
  type ResolveOptions,
  resolvePinnedHostnameWithPolicy,
} from "./resolve.js";

type SocketOptions = Record<string, unknown>;

export type PinnedDispatcherPolicy = {
  /** Addresses to use for one name in place of DNS. They are checked like any others. */
  pinnedHostname?: { hostname: string; addresses: string[] };
} & (
  | { mode: "direct"; connect?: SocketOptions }
  | { mode: "env-proxy"; connect?: SocketOptions; proxyTls?: SocketOptions }
  | { mode: "explicit-proxy"; proxyUrl: string; allowPrivateProxy?: boolean; proxyTls?: SocketOptions }
);

export interface RouteOptions extends ResolveOptions {
  /** In the two trusted modes a proxy resolves the target, so only the target's name is checked here. */
  mode?: "strict" | "trusted_env_proxy" | "trusted_explicit_proxy";
  /** `false` still checks the addresses, but leaves a plain direct connection to `fetch`. */
  pinDns?: boolean;
  dispatcherPolicy?: PinnedDispatcherPolicy;
  timeoutMs?: number;
}

export const parseProxyUrl = (text: string, socks: boolean): URL => {
  const schemes = ["http:", "https:", ...(socks ? ["socks:", "socks5:"] : [])];
  if (URL.canParse(text) && schemes.includes(new URL(text).protocol)) return new URL(text);
  throw new Error(`The proxy's URL is not valid here. It must start with one of ${schemes.join("//, ")}//.`);
};

const lookupFor = ({ dispatcherPolicy, lookupFn }: RouteOptions, url: URL): LookupFn | undefined => {
  const fixed = dispatcherPolicy?.pinnedHostname;
  if (!fixed || normalizeHostname(fixed.hostname) !== normalizeHostname(url.hostname)) return lookupFn;
  return async () => fixed.addresses.map((address) => ({ address, family: isIP(address) }));
};

/** Throws if the policy refuses the URL. The caller destroys the dispatcher. */
export const openRoute = async (url: URL, options: RouteOptions): Promise<Dispatcher | undefined> => {
  const { mode, dispatcherPolicy: via, timeoutMs } = options;
  const policy = resolveSsrFPolicyForUrl(url, options.policy);
  const resolveTarget = () =>
    resolvePinnedHostnameWithPolicy(url.hostname, { ...options, policy, lookupFn: lookupFor(options, url) });
  const checkTarget = (trusted: boolean) => (trusted ? assertHostnameAllowed(url.hostname, policy) : resolveTarget());
  // Otherwise undici's own five minutes would cut a longer timeout short.
  const limits = timeoutMs ? { headersTimeout: 0, bodyTimeout: 0 } : {};

  if (via?.mode === "explicit-proxy") {
    const trusted = mode === "trusted_explicit_proxy";
    const proxy = parseProxyUrl(via.proxyUrl, trusted);
    await checkTarget(trusted);
    const { lookup } = await resolvePinnedHostnameWithPolicy(proxy.hostname, {
      ...options,
      policy: via.allowPrivateProxy ? { allowPrivateNetwork: true } : { ...options.policy, hostnameAllowlist: [] },
    });
    const { ProxyAgent } = await loadUndici();
    return new ProxyAgent({ ...limits, uri: proxy.href, proxyTls: { ...via.proxyTls, lookup } });
  }

  const followsEnv = via ? via.mode === "env-proxy" : mode === "trusted_env_proxy";
  const envProxy = followsEnv ? envProxyFor(url, findHost()?.env ?? process.env) : undefined;
  if (envProxy) {
    const uri = parseProxyUrl(envProxy, false).href;
    await checkTarget(mode === "trusted_env_proxy");
    const proxyTls = via?.mode === "env-proxy" ? via.proxyTls : undefined;
    const { ProxyAgent } = await loadUndici();
    return new ProxyAgent({ ...limits, uri, requestTls: via?.connect, proxyTls });
  }

  const { lookup } = await resolveTarget();
  if (options.pinDns === false && !via) return undefined;
  const { Agent } = await loadUndici();
  return new Agent({ ...limits, connect: { ...via?.connect, lookup } });
};
