import { expect, it } from "vitest";
import { makeSigner } from "../../src/adapters/ui/grants.js";
import { grantsFor, opens, sealGrant } from "../../src/domain/ui/grant.js";
import { GRANT_COOKIE, splitCookies } from "../../src/domain/ui/grant-cookie.js";
import { isTabPath } from "../../src/domain/ui/tab-path.js";
import { fc } from "../support/property.js";

const signer = makeSigner(Buffer.from("one key"));
const grant = { pluginId: "a", key: "/a/tab", match: "prefix", expiresAt: 1000 } as const;
const sealed = sealGrant(signer, grant);
const held = (values: string[], reading = {}) =>
  grantsFor(signer, values, { method: "GET", path: "/a/tab", now: 0, ...reading });
const pathsOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((all) => all.join(""));

it("holds until its last millisecond, and for reads only", () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 997, max: 1002 }),
      fc.constantFrom("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "get"),
      (now, method) => {
        expect(held([sealed], { now, method })).toEqual(now < 1000 && /^(GET|HEAD)$/.test(method) ? [grant] : []);
      },
    ),
  ));

it("is void with any letter changed, added or dropped", () =>
  fc.assert(
    fc.property(fc.nat(sealed.length), fc.nat(2), fc.fullUnicodeString({ maxLength: 2 }), (at, dropped, added) => {
      const altered = sealed.slice(0, at) + added + sealed.slice(at + dropped);
      expect(held([altered])).toHaveLength(altered === sealed ? 1 : 0);
    }),
  ));

it("cannot be made with another key, or from the halves of two", () =>
  fc.assert(
    fc.property(fc.uint8Array(), fc.integer({ min: 1001 }), (key, expiresAt) => {
      const forged = sealGrant(makeSigner(Buffer.from(key)), { ...grant, expiresAt });
      expect(held([forged, `${forged.split(".")[0]}.${sealed.split(".")[1]}`])).toEqual([]);
    }),
  ));

it("is found among duplicate, broken and huge cookies, none of which is passed on", () =>
  fc.assert(
    fc.property(
      fc.array(
        fc.oneof(
          fc.string().map((text) => text.replaceAll(";", "")),
          fc.constant("x.".repeat(8000)),
        ),
      ),
      fc.nat(),
      (junk, at) => {
        const ours = junk.toSpliced(at % (junk.length + 1), 0, sealed).map((value) => `${GRANT_COOKIE}x=${value}`);
        const { values, rest } = splitCookies(["theme=dark", ...ours, "n=1"].join("; "));
        expect([held([...values]), rest]).toEqual([[grant], "theme=dark; n=1"]);
      },
    ),
  ));

it("covers no path that a parser could take out of its root", () =>
  fc.assert(
    fc.property(
      pathsOf("/", "/x", "x", "/..", "/%2e%2e", "%2f..", "/%252e%252e", "\\..", "/..;", "%00", "%"),
      (rest) => {
        const path = `/a/tab${rest}`;
        if (/^(\/[/x]*)?$/.test(rest)) expect(held([sealed], { path })).toEqual([grant]);
        if (held([sealed], { path }).length === 0) return;
        for (const reading of [path, decodeURIComponent(decodeURIComponent(path)).replaceAll(";", "")])
          expect(new URL(reading, "http://gateway").pathname).toMatch(/^\/a\/tab(\/|%2f|$)/);
      },
    ),
    { numRuns: 1000 },
  ));

it("covers only the root itself where the route is exact", () => {
  const exact = [sealGrant(signer, { ...grant, match: "exact" })];
  expect(["/a/tab", "/A/tab/", "/a/tab/x", "/a"].map((path) => held(exact, { path }).length)).toEqual([1, 1, 0, 0]);
});

it("opens its plugin's routes at the root and under it, and no other", () => {
  const routes = [
    ["a", "/a/tab"],
    ["a", "/a/tab/x"],
    ["b", "/a/tab/x"],
    ["b", "/a/tab"],
    ["a", "/a"],
    ["a", "/a/table"],
  ];
  expect(routes.map(([pluginId, key]) => opens(grant, { pluginId, key }))).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
});

it("takes as a tab's path only what stays on the gateway's origin, and can be a cookie's path", () =>
  fc.assert(
    fc.property(
      pathsOf("/", "/", "/a", "\\", "\t", "\n", " ", "elsewhere", "..", ";", "?", "#", "%2f", "http:", "é"),
      (path) => {
        if (!isTabPath(path)) return;
        const { origin, pathname } = new URL(path, "http://gateway");
        expect([origin, pathname]).toEqual(["http://gateway", expect.stringMatching(/^\/[!-:<-~]*$/)]);
      },
    ),
    { numRuns: 1000 },
  ));
