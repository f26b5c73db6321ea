/** Who sent a request. The gateway and plugins' own listeners judge it by the same rule. */
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** The part of Node's request that says where it came from. */
export interface Arrival {
  readonly headers: IncomingHttpHeaders;
  readonly socket?: { readonly remoteAddress?: string };
}

/** One spelling for each address, with no port, brackets or IPv4 mapping. Nothing, if it is not an address. */
export const normalizeAddress = (text = ""): string | undefined => {
  if (isIP(text) === 4) return text;
  const bare = text.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return isIP(bare) && ipaddr.isValid(bare) ? ipaddr.process(bare).toString() : undefined;
};

/** `address` is normalized. */
export const isLoopbackAddress = (address: string | undefined): boolean =>
  address === "::1" || address?.startsWith("127.") === true;

export const isAddressOrRange = (entry: string): boolean =>
  ipaddr.isValidCIDR(entry.trim()) || normalizeAddress(entry) !== undefined;

/** `proxies` are addresses and CIDR ranges. An entry that is neither matches nothing. */
export const isTrustedProxy = (address: string, proxies: readonly string[] = []): boolean =>
  proxies.some((entry) => {
    if (!ipaddr.isValidCIDR(entry.trim())) return normalizeAddress(entry) === address;
    const [parsed, range] = [ipaddr.parse(address), ipaddr.parseCIDR(entry.trim())];
    return parsed.kind() === range[0].kind() && parsed.match(range);
  });

/** Whether it says that it came through a proxy. */
export const isForwarded = ({ headers }: Arrival): boolean => {
  for (const name in headers) {
    if (name === "forwarded" || name === "x-real-ip" || name.startsWith("x-forwarded-")) return true;
  }
  return false;
};

/** From this machine, and not relayed for someone else. */
export const isLocalDirect = (request: Arrival): boolean =>
  isLoopbackAddress(normalizeAddress(request.socket?.remoteAddress)) && !isForwarded(request);

const firstOf = (header: string | string[] | undefined): string => (Array.isArray(header) ? header[0] : header) ?? "";

/**
 * The socket's address, unless that is a trusted proxy's. Then it is the last forwarded address that is no proxy's,
 * since a client can put what it likes before that one. Nothing, if the proxy names no client.
 */
export const resolveRequestClientIp = (
  request?: Arrival,
  trustedProxies?: readonly string[],
  allowRealIpFallback = false,
): string | undefined => {
  const peer = normalizeAddress(request?.socket?.remoteAddress);
  if (!request || !peer || !isTrustedProxy(peer, trustedProxies)) return peer;
  const forwarded = firstOf(request.headers["x-forwarded-for"])
    .split(",")
    .map((hop) => normalizeAddress(hop))
    .findLast((hop) => hop && !isLoopbackAddress(hop) && !isTrustedProxy(hop, trustedProxies));
  return forwarded ?? (allowRealIpFallback ? normalizeAddress(firstOf(request.headers["x-real-ip"])) : undefined);
};

export const isTrustedProxyAddress = (ip: string | undefined, trustedProxies?: readonly string[]): boolean => {
  const address = normalizeAddress(ip);
  return address !== undefined && isTrustedProxy(address, trustedProxies);
};

/** For a caller that has taken the request apart. */
export const resolveClientIp = (params: {
  remoteAddr?: string;
  forwardedFor?: string;
  realIp?: string;
  trustedProxies?: readonly string[];
  allowRealIpFallback?: boolean;
}): string | undefined => {
  const headers = { "x-forwarded-for": params.forwardedFor, "x-real-ip": params.realIp };
  const request = { headers, socket: { remoteAddress: params.remoteAddr } };
  return resolveRequestClientIp(request, params.trustedProxies, params.allowRealIpFallback);
};
