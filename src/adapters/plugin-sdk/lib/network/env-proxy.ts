import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { currentEnv, type Env } from "../files/home.js";
import { normalizeHostname, parseHttpUrl } from "./hostnames.js";

export const PROXY_ENV_KEYS = [
  "HTTP_PROXY",
  "HTTPS_PROXY",
  "ALL_PROXY",
  "http_proxy",
  "https_proxy",
  "all_proxy",
] as const;

/** The lower-case variable wins, even when it is empty. */
const read = (env: Env, name: string): string | undefined =>
  (env[name] ?? env[name.toUpperCase()])?.trim() || undefined;

/** A `NO_PROXY` entry is `*`, a CIDR range, or a domain or address with an optional port. */
const exempts = (entry: string, url: URL): boolean => {
  const hostname = normalizeHostname(url.hostname);
  if (entry === "*") return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = isIP(hostname) ? ipaddr.parse(hostname) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, host = entry, port] = (isIP(entry) ? null : /^(.+):(\d+)$/.exec(entry)) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const domain = normalizeHostname(host).replace(/^\*?\./, "");
  return domain !== "" && (hostname === domain || hostname.endsWith(`.${domain}`));
};

export const hasProxyEnvConfigured = (env: Env = currentEnv()): boolean =>
  PROXY_ENV_KEYS.some((key) => env[key]?.trim());

export const resolveEnvHttpProxyUrl = (protocol: "http" | "https", env: Env = currentEnv()): string | undefined =>
  (protocol === "https" ? read(env, "https_proxy") : undefined) ?? read(env, "http_proxy");

export const hasEnvHttpProxyConfigured = (protocol: "http" | "https" = "https", env?: Env): boolean =>
  resolveEnvHttpProxyUrl(protocol, env) !== undefined;

export const matchesNoProxy = (targetUrl: string, env: Env = currentEnv()): boolean =>
  URL.canParse(targetUrl) &&
  (read(env, "no_proxy") ?? "").split(/[\s,]+/).some((entry) => exempts(entry, new URL(targetUrl)));

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for a URL. */
export const envProxyFor = (url: URL, env: Env): string | undefined =>
  matchesNoProxy(url.href, env) ? undefined : resolveEnvHttpProxyUrl(url.protocol === "https:" ? "https" : "http", env);

export const shouldUseEnvHttpProxyForUrl = (targetUrl: string, env: Env = currentEnv()): boolean => {
  const url = parseHttpUrl(targetUrl);
  return url !== undefined && envProxyFor(url, env) !== undefined;
};
