/** Judges a host by its name and by every address it has, and holds connections to those addresses. */
import type { LookupAddress } from "node:dns";
import { lookup as systemLookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { unlessAborted } from "../timing/wait.js";
import { exceedsTrustIn, isBlockedHostnameOrIp, isPrivateIpAddress } from "./addresses.js";
import { hostPatterns, matchesHost, normalizeHostname } from "./hostnames.js";
import { allowsPrivateNetwork, SsrFBlockedError, type SsrFPolicy } from "./policy.js";

export type LookupFn = (hostname: string, options: { all: true }) => Promise<LookupAddress[]>;

export interface PinnedHostname {
  hostname: string;
  /** IPv4 first. */
  addresses: string[];
  /** For a socket's `lookup` option. Answers with `addresses`, and fails for any other name. */
  lookup: LookupFunction;
}

export interface ResolveOptions {
  lookupFn?: LookupFn;
  policy?: SsrFPolicy;
  signal?: AbortSignal;
}

const HOW_TO_ALLOW = "To reach it on purpose, allow the host or private networks in the request's policy.";

const trusts = (policy: SsrFPolicy | undefined, hostname: string): boolean =>
  policy?.allowedHostnames?.some((allowed) => normalizeHostname(allowed) === hostname) ?? false;

/** The checks that need no DNS. Returns the normalised name. */
export const assertHostnameAllowed = (name: string, policy: SsrFPolicy | undefined): string => {
  const hostname = normalizeHostname(name);
  if (hostname === "") throw new Error("The host name is empty.");
  if (matchesHost(hostname, policy?.blockedHostnames)) {
    throw new SsrFBlockedError(`Blocked ${hostname}: it is among the policy's blockedHostnames.`);
  }
  if (hostPatterns(policy?.hostnameAllowlist).length > 0 && !matchesHost(hostname, policy?.hostnameAllowlist)) {
    throw new SsrFBlockedError(`Blocked ${hostname}: it is not on the policy's hostnameAllowlist.`);
  }
  if (!allowsPrivateNetwork(policy) && !trusts(policy, hostname) && isBlockedHostnameOrIp(hostname, policy)) {
    throw new SsrFBlockedError(`Blocked ${hostname}: it is a private, internal or special-use host. ${HOW_TO_ALLOW}`);
  }
  return hostname;
};

export const admits = (policy: SsrFPolicy | undefined, hostname: string, address: string): boolean => {
  if (!isIP(address)) return false;
  if (allowsPrivateNetwork(policy)) return true;
  return trusts(policy, hostname) ? !exceedsTrustIn(hostname, address) : !isPrivateIpAddress(address, policy);
};

export const pinnedLookup =
  (hostname: string, addresses: readonly string[]): LookupFunction =>
  (name, options, callback) => {
    const found = (normalizeHostname(name) === hostname ? addresses : [])
      .map((address) => ({ address, family: isIP(address) }))
      .filter(({ family }) => !options.family || options.family === family || options.family === `IPv${family}`);
    const [first] = found;
    // A socket attaches its error listeners only after it has called this.
    process.nextTick(() => {
      if (!first) callback(Object.assign(new Error(`No address is pinned for ${name}.`), { code: "ENOTFOUND" }), []);
      else if (options.all) callback(null, found);
      else callback(null, first.address, first.family);
    });
  };

/** One refused address refuses the host, since any of them may be the one connected to. */
export const resolvePinnedHostnameWithPolicy = async (
  name: string,
  { lookupFn = systemLookup, policy, signal }: ResolveOptions = {},
): Promise<PinnedHostname> => {
  signal?.throwIfAborted();
  const hostname = assertHostnameAllowed(name, policy);
  // Sockets never look up a literal address, so no resolver may vouch for one.
  const answers = isIP(hostname)
    ? [{ address: hostname }]
    : await unlessAborted(lookupFn(hostname, { all: true }), signal);
  const addresses = [...new Set(answers.map(({ address }) => address))].sort((a, b) => isIP(a) - isIP(b));
  if (addresses.length === 0) throw new Error(`${hostname} has no address. Check the name, and this machine's DNS.`);
  if (!addresses.every((address) => admits(policy, hostname, address))) {
    throw new SsrFBlockedError(`Blocked ${hostname}: it resolves to a private or special-use address. ${HOW_TO_ALLOW}`);
  }
  return { hostname, addresses, lookup: pinnedLookup(hostname, addresses) };
};

export const resolvePinnedHostname = (hostname: string, lookupFn?: LookupFn): Promise<PinnedHostname> =>
  resolvePinnedHostnameWithPolicy(hostname, { lookupFn });

export const assertPublicHostname = async (hostname: string, lookupFn?: LookupFn): Promise<void> =>
  void (await resolvePinnedHostname(hostname, lookupFn));

/** Keeps cleartext HTTP off the public internet. A name that is private only by its DNS answer needs the opt-in. */
export const assertHttpUrlTargetsPrivateNetwork = async (
  url: string,
  params: Omit<ResolveOptions, "policy"> & {
    dangerouslyAllowPrivateNetwork?: boolean | null;
    allowPrivateNetwork?: boolean | null;
    errorMessage?: string;
  } = {},
): Promise<void> => {
  params.signal?.throwIfAborted();
  if (!URL.canParse(url)) throw new TypeError("The URL is not valid. Give a whole one, such as https://example.com.");
  const { protocol, hostname } = new URL(url);
  if (protocol !== "http:" || isBlockedHostnameOrIp(hostname)) return;
  if ((params.dangerouslyAllowPrivateNetwork ?? params.allowPrivateNetwork) === true) {
    const pinned = await resolvePinnedHostnameWithPolicy(hostname, {
      ...params,
      policy: { allowPrivateNetwork: true },
    });
    if (pinned.addresses.every((address) => isPrivateIpAddress(address))) return;
  }
  throw new Error(params.errorMessage ?? `${hostname} is not known to be a private host. Use https:// to reach it.`);
};
