/** What kind of place a host name or an address is. Nothing here resolves a name. */
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { normalizeHostname } from "./hostnames.js";
import type { SsrFPolicy } from "./policy.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Ranges that are routed publicly, and IPv6 ranges that are as public as the IPv4 address inside. */
const PUBLIC_RANGES = ["unicast", "as112", "as112v6", "amt", "ipv4Mapped", "rfc6145", "rfc6052", "6to4", "teredo"];

/** Cloud metadata services that lie outside the link-local ranges. */
const METADATA_ADDRESSES = ["100.100.100.200", "fd00:ec2::254"];

const LOCAL_NAT64 = ipaddr.parseCIDR("64:ff9b:1::/48");
const BENCHMARKING = ipaddr.parseCIDR("198.18.0.0/15");

const within = (address: Address, range: [Address, number]): boolean =>
  address.kind() === range[0].kind() && address.match(range);

/** The IPv4 address that a packet to this IPv6 address may be delivered to. */
const embeddedIn = (address: Address): ipaddr.IPv4[] => {
  if (!(address instanceof ipaddr.IPv6)) return [];
  const bytes = address.toByteArray();
  const last = bytes.slice(12);
  const range = address.range();
  if (range === "6to4") return [new ipaddr.IPv4(bytes.slice(2, 6))];
  if (range === "teredo") return [new ipaddr.IPv4(last.map((byte) => byte ^ 0xff))];
  const compatible = range === "unicast" && bytes.slice(0, 12).every((byte) => byte === 0);
  const isatap = ((address.parts[4] ?? 0) & 0xfcff) === 0 && address.parts[5] === 0x5efe;
  return compatible || isatap || ["ipv4Mapped", "rfc6145", "rfc6052"].includes(range) ? [new ipaddr.IPv4(last)] : [];
};

/** The usual spellings only: four decimal parts, or IPv6. A zone does not change the kind of address. */
const parse = (host: string): Address | undefined => (isIP(host) ? ipaddr.parse(host.replace(/%.*/, "")) : undefined);

/** An address, and any other that it stands for. Empty for a name. */
const readingsOf = (host: string): Address[] => {
  const address = parse(normalizeHostname(host));
  return address ? [address, ...embeddedIn(address)] : [];
};

/** Octal, hexadecimal, short or malformed: resolvers disagree about where these lead. */
const isOddlySpelt = (host: string): boolean =>
  !isIP(host) && (host.includes(":") || /^(?:\d+|0x[\da-f]*)(?:\.(?:\d*|0x[\da-f]*)){0,3}$/.test(host));

const isMetadata = (address: Address): boolean => METADATA_ADDRESSES.includes(address.toString());

const isSpecial = (address: Address, policy: SsrFPolicy | undefined): boolean => {
  // The place of the IPv4 address in this range is the local operator's choice, so it cannot be judged.
  if (isMetadata(address) || within(address, LOCAL_NAT64)) return true;
  if (within(address, BENCHMARKING)) return policy?.allowRfc2544BenchmarkRange !== true;
  if (address.range() === "uniqueLocal") return policy?.allowIpv6UniqueLocalRange !== true;
  return !PUBLIC_RANGES.includes(address.range());
};

/** True of private and special-use addresses, and of any address in an unusual spelling. False of names. */
export const isPrivateIpAddress = (address: string, policy?: SsrFPolicy): boolean =>
  isOddlySpelt(normalizeHostname(address)) || readingsOf(address).some((reading) => isSpecial(reading, policy));

const isLocalhostName = (host: string): boolean => /(?:^|\.)localhost$|^localhost\.localdomain$/.test(host);

/** Of the policy, only the two range exemptions count here. */
export const isBlockedHostnameOrIp = (hostname: string, policy?: SsrFPolicy): boolean => {
  const host = normalizeHostname(hostname);
  return isLocalhostName(host) || /\.(?:local|internal)$/.test(host) || isPrivateIpAddress(host, policy);
};

/** `0.0.0.0` and `::` are not loopback: they stand for every interface. */
export const isLoopbackHost = (host: string): boolean => {
  const name = normalizeHostname(host);
  const address = parse(name);
  return address ? ipaddr.process(address.toString()).range() === "loopback" : name === "localhost";
};

/** One machine that is not on the public internet. */
export const isPrivateOrLoopbackHost = (host: string): boolean =>
  isLoopbackHost(host) ||
  readingsOf(host).some((address) =>
    address.kind() === "ipv4"
      ? ["loopback", "private", "linkLocal", "carrierGradeNat"].includes(address.range())
      : isSpecial(address, undefined) && !["unspecified", "multicast", "rfc6052"].includes(address.range()),
  );

/**
 * Trusting a name admits its private addresses, but does not let its DNS answer lead to a metadata service, or to
 * this machine unless the name itself says so.
 */
export const exceedsTrustIn = (hostname: string, resolved: string): boolean =>
  readingsOf(resolved).some((address) =>
    address.range() === "loopback"
      ? !isLocalhostName(hostname) && !isLoopbackHost(hostname)
      : ["unspecified", "linkLocal"].includes(address.range()) || isMetadata(address) || within(address, LOCAL_NAT64),
  );
