import { hostPatterns, normalizeHostname, parseHttpUrl } from "./hostnames.js";

export interface SsrFPolicy {
  /** Admits every private and special address. */
  dangerouslyAllowPrivateNetwork?: boolean;
  /** The same, under its older name. */
  allowPrivateNetwork?: boolean;
  /** Admits 198.18.0.0/15, which fake-IP proxies hand out. */
  allowRfc2544BenchmarkRange?: boolean;
  /** Admits fc00::/7, likewise. */
  allowIpv6UniqueLocalRange?: boolean;
  /** Exact names that may be private. */
  allowedHostnames?: string[];
  /** The same, for one scheme and port of a name. */
  allowedOrigins?: string[];
  /** If not empty, the only hosts that may be reached. Takes `*.example.com`. */
  hostnameAllowlist?: string[];
  /** Refused whatever else the policy says. Takes `*.example.com`. */
  blockedHostnames?: string[];
}

export class SsrFBlockedError extends Error {
  override name = "SsrFBlockedError";
}

const FLAGS = [
  "allowPrivateNetwork",
  "dangerouslyAllowPrivateNetwork",
  "allowRfc2544BenchmarkRange",
  "allowIpv6UniqueLocalRange",
] as const;
const LISTS = ["allowedHostnames", "allowedOrigins", "hostnameAllowlist", "blockedHostnames"] as const;

/** A flag is set if any policy sets it, and lists are joined. */
export const mergeSsrFPolicies = (...policies: Array<SsrFPolicy | undefined>): SsrFPolicy | undefined => {
  const merged: SsrFPolicy = {};
  for (const flag of FLAGS) if (policies.some((policy) => policy?.[flag] === true)) merged[flag] = true;
  for (const list of LISTS) {
    const entries = new Set(policies.flatMap((policy) => policy?.[list] ?? []));
    if (entries.size > 0) merged[list] = [...entries];
  }
  return Object.keys(merged).length > 0 ? merged : undefined;
};

interface OptIn {
  dangerouslyAllowPrivateNetwork?: boolean | null;
  allowPrivateNetwork?: boolean | null;
}

export const allowsPrivateNetwork = (policy: OptIn | null | undefined): boolean =>
  policy?.dangerouslyAllowPrivateNetwork === true || policy?.allowPrivateNetwork === true;

export type PrivateNetworkOptInInput = boolean | null | undefined | (OptIn & { network?: OptIn | null });

export const isPrivateNetworkOptInEnabled = (input: PrivateNetworkOptInInput): boolean =>
  typeof input === "boolean" ? input : allowsPrivateNetwork(input) || allowsPrivateNetwork(input?.network);

export const ssrfPolicyFromPrivateNetworkOptIn = (input: PrivateNetworkOptInInput): SsrFPolicy | undefined =>
  isPrivateNetworkOptInEnabled(input) ? { allowPrivateNetwork: true } : undefined;

const originOf = (text: string): string | undefined =>
  parseHttpUrl(text)?.origin.replace(/(?<!\.)\.+(?=(?::\d+)?$)/, "");

export const ssrfPolicyFromHttpBaseUrlAllowedHostname = (baseUrl: string): SsrFPolicy | undefined => {
  const url = parseHttpUrl(baseUrl);
  return url && { allowedHostnames: [url.hostname] };
};

export const ssrfPolicyFromHttpBaseUrlAllowedOrigin = (baseUrl: string): SsrFPolicy | undefined => {
  const origin = originOf(baseUrl);
  return origin === undefined ? undefined : { allowedOrigins: [origin] };
};

/** The policy for one request: its host is among `allowedHostnames` if its origin is among `allowedOrigins`. */
export const resolveSsrFPolicyForUrl = (url: URL, policy?: SsrFPolicy): SsrFPolicy | undefined => {
  const origin = originOf(url.href);
  if (!origin || !policy?.allowedOrigins?.some((allowed) => originOf(allowed) === origin)) return policy;
  return { ...policy, allowedHostnames: [...new Set(policy.allowedHostnames).add(normalizeHostname(url.hostname))] };
};

/** Bare names, or `["*"]` if any of them is `*`. */
export const normalizeHostnameSuffixAllowlist = (
  input?: readonly string[],
  defaults: readonly string[] = [],
): string[] => {
  const hosts = input?.length ? input : defaults;
  if (hosts.some((host) => /^\*\.?$/.test(host.trim()))) return ["*"];
  return [...new Set(hostPatterns(hosts).map((host) => host.replace(/^\*?\.+/, "")))];
};

/** Takes a list that has been normalised. */
export const isHttpsUrlAllowedByHostnameSuffixAllowlist = (url: string, allowlist: readonly string[]): boolean => {
  const parsed = parseHttpUrl(url);
  if (parsed?.protocol !== "https:") return false;
  return allowlist.some((suffix) => suffix === "*" || `.${parsed.hostname}`.endsWith(`.${suffix}`));
};

/** Each suffix admits itself and every name under it. `*` lifts the restriction. */
export const buildHostnameAllowlistPolicyFromSuffixAllowlist = (
  allowHosts?: readonly string[],
): SsrFPolicy | undefined => {
  const suffixes = normalizeHostnameSuffixAllowlist(allowHosts);
  if (suffixes.includes("*")) return undefined;
  return mergeSsrFPolicies({ hostnameAllowlist: suffixes.flatMap((suffix) => [suffix, `*.${suffix}`]) });
};
