import { expect, it } from "vitest";
import { boundedJsonIssue, JSON_BOUNDS } from "../../src/domain/bounded-json.js";
import { fc } from "../support/property.js";

it("takes any small JSON value, and finds what is not JSON wherever it lies", () =>
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 3 }),
      fc.constantFrom(undefined, Number.NaN, 1n, () => {}, new Map(), Symbol()),
      (value, alien) => {
        expect(boundedJsonIssue(value)).toBeUndefined();
        expect(boundedJsonIssue([value, { at: alien }])).toEqual({ path: [1, "at"], message: "is not JSON" });
      },
    ),
  ));

it.each([
  ["depth", (size) => JSON.parse(`${"[".repeat(size)}1${"]".repeat(size)}`)],
  ["values", (size) => Array(size - 1).fill(0)],
  ["keys", (size) => ({ ...Array(size).fill(0) })],
  ["stringLength", (size) => "x".repeat(size)],
  ["bytes", (size) => ["é".repeat(50_000), "é".repeat(50_000), "x".repeat(size - 200_010)]],
])("takes a value at the bound on %s, and none past it", (bound, ofSize) => {
  expect(boundedJsonIssue(ofSize(JSON_BOUNDS[bound]))).toBeUndefined();
  expect(boundedJsonIssue(ofSize(JSON_BOUNDS[bound] + 1))?.message).toContain(`${JSON_BOUNDS[bound]}`);
});

it("refuses a cycle", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle, cycle);
  expect(boundedJsonIssue(cycle)).toBeDefined();
});
