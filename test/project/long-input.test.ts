import { expect, it } from "vitest";
import { compileSafeRegex } from "../../src/adapters/plugin-sdk/lib/access/safe-regex.js";
import { passwordsIn } from "../../src/domain/storage/server-url.js";

// A pattern that is quadratic on one of these would not finish.
const TIMES = 500_000;

it.each(["[", "\\p{", "(?<"])("a pattern from the config that only repeats %s is refused", (part) => {
  expect(compileSafeRegex(part.repeat(TIMES), "u")).toBeNull();
});

it("a database's URL of colons alone holds no password", () => expect(passwordsIn(":".repeat(TIMES))).toEqual([]));
