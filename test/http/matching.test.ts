import { posix } from "node:path";
import { describe, expect, it } from "vitest";
import { claimOf, makeMatcher, overlap } from "../../src/domain/gateway/routes.js";
import { fc } from "../support/property.js";

const segments = fc.array(fc.constantFrom("a", "b", "admin", "x.y"), { minLength: 1, maxLength: 3 });
const pathOf = (parts: string[]) => `/${parts.join("/")}`;
const match = fc.constantFrom("exact" as const, "prefix" as const);
const claims = fc
  .record({ path: segments.map(pathOf), match, auth: fc.constantFrom("gateway" as const, "plugin" as const) })
  .map(claimOf);

const escaped = (text: string) => [...text].map((letter) => `%${letter.charCodeAt(0).toString(16)}`).join("");
const letterOf = (letter: string) =>
  fc.constantFrom(
    letter,
    letter.toUpperCase(),
    escaped(letter),
    escaped(letter.toUpperCase()),
    escaped(escaped(letter)),
  );
const separator = fc.constantFrom("/", "//", "/./", "/z/../", "/z/%2e%2E/", "%2f", "%252F", "\\");

/** Other ways to write the same path. */
const spellings = (parts: string[]) =>
  fc
    .tuple(...parts.flatMap((part) => [separator, ...[...part].map(letterOf)]), fc.constantFrom("", "/", "/."))
    .map((pieces) => pieces.join(""));

/** How a handler, or a server behind it, might read a target. */
const readers = [
  (target: string) => target,
  (target: string) => new URL(target, "http://h").pathname,
  (target: string) => posix.normalize(target),
  (target: string) => posix.normalize(target.replace(/;[^/]*/g, "")),
  (target: string) => posix.normalize(decodeURIComponent(target)),
  (target: string) => decodeURIComponent(new URL(target, "http://h").pathname),
  (target: string) => new URL(decodeURIComponent(decodeURIComponent(target)), "http://h").pathname,
];

describe("any spelling of a path", () => {
  const spelt = segments.chain((parts) => fc.tuple(fc.constant(pathOf(parts)), spellings(parts)));

  it("reaches its route, and needs auth if the route does", () =>
    fc.assert(
      fc.property(spelt, match, ([path, spelling], match) => {
        const claim = claimOf({ path, match, auth: "gateway" });
        expect(makeMatcher([claim])(spelling)).toEqual({ routes: [claim], guarded: true });
      }),
      { numRuns: 1000 },
    ));

  it.each([["tools", "invoke"], ["rpc"], ["api", "channels", "x"]].map((parts) => [parts]))(
    "that the host guards, such as %j, needs auth under a plugin's open catch-all",
    (parts) => {
      const matcher = makeMatcher([claimOf({ path: "/", match: "prefix", auth: "plugin" })]);
      fc.assert(fc.property(spellings(parts), (spelling) => matcher(spelling).guarded));
    },
  );
});

it("asks for auth whenever some parser would read a target as lying under a guarded path", () => {
  const matcher = makeMatcher([claimOf({ path: "/admin", match: "prefix", auth: "gateway" })]);
  const piece = fc.constantFrom(
    "admin",
    "%41dmin",
    "open",
    "..",
    "%2e%2e",
    ".",
    "",
    "%2f",
    "%5c",
    "\\",
    "%3f",
    "#",
    "%09",
    ";x",
  );
  let guarded = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom("/", "/", "%2f", ""), piece), { maxLength: 6 }), (pieces) => {
      const target = `/${pieces.flat().join("")}`;
      const leadsThere = readers.some((read) => {
        try {
          return /^\/+admin(\/|$)/i.test(read(target));
        } catch {
          return false;
        }
      });
      guarded += Number(leadsThere);
      return !leadsThere || matcher(target).guarded;
    }),
    { numRuns: 5000 },
  );
  expect(guarded).toBeGreaterThan(200);
});

it.each(["/open/%zz", "/open/%00", "/open/%c3", `/open/%${"25".repeat(20)}41`])("asks for auth for %s", (target) =>
  expect(makeMatcher([])(target).guarded).toBe(true),
);

it("tries the exact route, then prefixes from the longest, and asks for auth only if one of them does", () =>
  fc.assert(
    fc.property(fc.array(claims, { maxLength: 8 }), segments.map(pathOf), (all, path) => {
      const exact = all.filter((claim) => claim.match === "exact" && claim.path === path);
      const prefixes = all.filter((claim) => claim.match === "prefix" && `${path}/`.startsWith(`${claim.path}/`));
      const routes = [...exact, ...prefixes.sort((a, b) => b.path.length - a.path.length)];
      expect(makeMatcher(all)(path)).toEqual({ routes, guarded: routes.some(({ auth }) => auth === "gateway") });
    }),
  ));

it("calls two routes overlapping just when a request can reach both", () =>
  fc.assert(
    fc.property(claims, claims, (one, other) => {
      const reachesBoth = ({ path }) => makeMatcher([one, other])(path).routes.length === 2;
      expect(overlap(one, other)).toBe(reachesBoth(one) || reachesBoth(other));
    }),
  ));
