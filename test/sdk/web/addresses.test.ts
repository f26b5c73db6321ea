import { describe, expect, it } from "vitest";
import { envProxyFor } from "../../../src/adapters/plugin-sdk/lib/network/env-proxy.js";
import * as sdk from "../../../src/adapters/plugin-sdk/ssrf-runtime.js";
import { fc } from "../../support/property.js";
import { resolvingTo } from "./support.js";

const insideIpv6 = ([a, b, c, d]: number[]) => {
  const hex = (w, x, y, z) => `${(w * 256 + x).toString(16)}:${(y * 256 + z).toString(16)}`;
  const groups = hex(a, b, c, d);
  return [
    `::ffff:${a}.${b}.${c}.${d}`,
    `[::FFFF:${groups}]`,
    `::ffff:0:${groups}`,
    `::${groups}`,
    `64:ff9b::${groups}`,
    `2002:${groups}::1`,
    `2001:0:808:808::${hex(255 - a, 255 - b, 255 - c, 255 - d)}`,
    `2606:4700::200:5efe:${groups}`,
  ];
};

describe("classifying hosts", () => {
  it.each(
    `0.0.0.0 10.0.0.1 100.64.0.1 127.0.0.1. 169.254.1.1 172.31.0.1 192.0.2.1 192.168.0.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: [::1] fe80::1%eth0 fec0::1 fd00::1 ff02::1 2001:db8::1 64:ff9b:1::808:808
    0177.0.0.1 127.1 2130706433 0x7f000001 0x7f.1 010.8.8.8 999.1.1.1 zz::1`.split(/\s+/),
  )("takes %s for a private address", (host) => {
    expect(sdk.isPrivateIpAddress(host)).toBe(true);
  });

  it.each(["8.8.8.8", "172.32.0.1", "2606:4700::1", "example.com", "1e100.net", "dead.beef", "notlocalhost"])(
    "lets %s through",
    (host) => expect(sdk.isBlockedHostnameOrIp(host)).toBe(false),
  );

  it.each(["LOCALHOST.", "a.localhost", "localhost.localdomain", "printer.local", "db.internal"])(
    "blocks the name %s, though it is no address",
    (host) => expect([sdk.isBlockedHostnameOrIp(host), sdk.isPrivateIpAddress(host)]).toEqual([true, false]),
  );

  it("judges an IPv4 address inside an IPv6 one as it does the address itself", () => {
    const octet = fc.oneof(fc.constantFrom(0, 8, 10, 16, 100, 127, 168, 169, 172, 192, 254), fc.nat(255));
    fc.assert(
      fc.property(fc.tuple(octet, octet, octet, octet), (octets) => {
        const expected = sdk.isPrivateIpAddress(octets.join("."));
        for (const host of insideIpv6(octets)) expect(sdk.isPrivateIpAddress(host), host).toBe(expected);
      }),
      { numRuns: 500 },
    );
  });

  it("exempts the fake-IP ranges on request, but not the metadata service in one", () => {
    const policy = { allowRfc2544BenchmarkRange: true, allowIpv6UniqueLocalRange: true };
    const hosts = ["198.19.0.1", "fd00::1", "fd00:ec2::254", "10.0.0.1"];
    expect(hosts.filter((host) => sdk.isPrivateIpAddress(host, policy))).toEqual(["fd00:ec2::254", "10.0.0.1"]);
  });

  it("tells loopback from private, and both from the unspecified address", () => {
    const hosts = ["localhost", "127.9.0.1", "[::1]", "::ffff:127.0.0.1", "10.0.0.1", "fd00::1", "0.0.0.0", "::"];
    expect(hosts.filter(sdk.isLoopbackHost)).toEqual(hosts.slice(0, 4));
    expect(hosts.filter(sdk.isPrivateOrLoopbackHost)).toEqual(hosts.slice(0, 6));
  });
});

describe("resolving under a policy", () => {
  const resolve = (host, policy, ...addresses) =>
    sdk.resolvePinnedHostnameWithPolicy(host, { policy, lookupFn: resolvingTo(...addresses) });

  it("pins each address once, IPv4 first, for that name only", async () => {
    const pinned = await resolve("A.test.", undefined, "2606:4700::1", "8.8.8.8", "8.8.8.8");
    expect(pinned).toMatchObject({ hostname: "a.test", addresses: ["8.8.8.8", "2606:4700::1"] });
    const ask = (name, options) => new Promise((done) => pinned.lookup(name, options, (...answer) => done(answer)));
    expect(await ask("a.test", { family: 6 })).toEqual([null, "2606:4700::1", 6]);
    expect(await ask("b.test", {})).toMatchObject([{ code: "ENOTFOUND" }, []]);
  });

  it.each([
    ["one private answer among public ones", "a.test", {}, ["8.8.8.8", "10.0.0.1"]],
    ["an answer that is no address", "a.test", {}, ["localhost"]],
    ["a trusted name that leads to loopback", "a.test", { allowedHostnames: ["a.test"] }, ["::ffff:127.0.0.1"]],
    ["a trusted name that leads to link-local", "a.test", { allowedHostnames: ["a.test"] }, ["169.254.1.1"]],
    ["a blocked name", "x.a.test", { blockedHostnames: ["*.a.test"], allowPrivateNetwork: true }, ["8.8.8.8"]],
    ["the apex of a wildcard", "a.test", { hostnameAllowlist: ["*.a.test"] }, ["8.8.8.8"]],
    ["a name that merely ends alike", "xa.test", { hostnameAllowlist: ["*.a.test"] }, ["8.8.8.8"]],
  ])("refuses %s", async (_, host, policy, addresses) => {
    await expect(resolve(host, policy, ...addresses)).rejects.toThrow(sdk.SsrFBlockedError);
  });

  it.each([
    ["a.test", { allowedHostnames: ["A.test."] }, "10.0.0.1"],
    ["localhost", { allowedHostnames: ["localhost"] }, "127.0.0.1"],
    ["a.test", { dangerouslyAllowPrivateNetwork: true }, "127.0.0.1"],
  ])("admits %s under %j", async (host, policy, address) => {
    expect((await resolve(host, policy, address)).addresses).toEqual([address]);
  });

  it("stops waiting for a resolver that hangs", async () => {
    const controller = new AbortController();
    const lookupFn = () => new Promise<never>(() => {});
    const pending = sdk.resolvePinnedHostnameWithPolicy("a.test", { lookupFn, signal: controller.signal });
    controller.abort(new Error("enough"));
    await expect(pending).rejects.toThrow("enough");
  });

  it("allows cleartext HTTP to private hosts only", async () => {
    const check = (url, optIn, ...addresses) =>
      sdk
        .assertHttpUrlTargetsPrivateNetwork(url, {
          dangerouslyAllowPrivateNetwork: optIn,
          lookupFn: resolvingTo(...addresses),
          errorMessage: "refused",
        })
        .catch((error) => error.message);
    expect(await check("https://a.test", false)).toBeUndefined();
    expect(await check("http://10.0.0.1", false)).toBeUndefined();
    expect(await check("http://a.test", true, "10.0.0.1")).toBeUndefined();
    expect(await check("http://a.test", false, "10.0.0.1")).toBe("refused");
    expect(await check("http://a.test", true, "10.0.0.1", "8.8.8.8")).toBe("refused");
  });
});

it("builds and merges policies", () => {
  expect(
    sdk.mergeSsrFPolicies(
      sdk.ssrfPolicyFromHttpBaseUrlAllowedOrigin("https://u:p@A.test.:443/x"),
      sdk.ssrfPolicyFromHttpBaseUrlAllowedHostname("http://b.test:8/"),
      sdk.ssrfPolicyFromHttpBaseUrlAllowedHostname("ftp://c.test"),
      sdk.buildHostnameAllowlistPolicyFromSuffixAllowlist([".D.test", "*.d.test"]),
      sdk.ssrfPolicyFromPrivateNetworkOptIn({ network: { dangerouslyAllowPrivateNetwork: true } }),
    ),
  ).toEqual({
    allowPrivateNetwork: true,
    allowedOrigins: ["https://a.test"],
    allowedHostnames: ["b.test"],
    hostnameAllowlist: ["d.test", "*.d.test"],
  });
  expect(sdk.mergeSsrFPolicies({}, sdk.buildHostnameAllowlistPolicyFromSuffixAllowlist(["a", "*"]))).toBeUndefined();
});

it.each([
  ["https://a.test", "", "secure"],
  ["http://a.test", "", "plain"],
  ["https://x.A.test.", "b.test, .a.test", undefined],
  ["https://xa.test", "a.test", "secure"],
  ["https://a.test", "a.test:443", undefined],
  ["https://a.test", "a.test:8443", "secure"],
  ["http://[::1]:8", "::1", undefined],
  ["http://10.1.2.3", "fd00::/8,10.0.0.0/8", undefined],
  ["http://a.test", "*", undefined],
])("chooses a proxy for %s with NO_PROXY=%s", (url, NO_PROXY, expected) => {
  expect(envProxyFor(new URL(url), { https_proxy: "secure", HTTP_PROXY: "plain", NO_PROXY })).toBe(expected);
});
