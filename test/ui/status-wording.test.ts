import { expect, it } from "vitest";
import { cronText, spanText } from "../../src/adapters/ui/page/screens/status/wording.js";
import { fc } from "../support/property.js";

const SIZES = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1000, millisecond: 1 };

it("words a span so that its parts add up to it", () =>
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e11 }), (ms) => {
      const parts = [...spanText(ms).matchAll(/(\d+) (\w+?)s?\b/g)];
      expect(parts.reduce((sum, [, count, unit]) => sum + Number(count) * SIZES[unit], 0)).toBe(ms);
      expect(spanText(ms, 1)).toBe(parts[0][0]);
    }),
  ));

it.each([
  ["*/15 * * * *", "Every 15 minutes"],
  ["5 * * * *", "Every hour at :05"],
  ["0 9 * * *", "Every day at 09:00"],
  ["30 17 * * 1-5,7", "Every Monday to Friday, Sunday at 17:30"],
  ["0 0 1 * *", "Day 1 of each month at 00:00"],
  ...["*/7 * * * *", "0 9 1 * 1", "0 9 * 1 *", "0 0 9 * * *", "0 9-17 * * *", "5 * * * 1", "@daily"].map((expr) => [
    expr,
    undefined,
  ]),
])("words %s as %s", (expr, words) => expect(cronText(expr as string)).toBe(words));
