import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { normalizeHostname } from "./hostnames.js";

type Env = Record<string, string | undefined>;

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

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for a URL. */
export const envProxyFor = (url: URL, env: Env): string | undefined => {
  if ((read(env, "no_proxy") ?? "").split(/[\s,]+/).some((entry) => exempts(entry, url))) return undefined;
  return (url.protocol === "https:" ? read(env, "https_proxy") : undefined) ?? read(env, "http_proxy");
};
