import { expect, it } from "vitest";
import { editJson5 } from "../../../src/adapters/json5/edit.js";
import { editsBetween } from "../../../src/domain/authoring/derive.js";
import { fc } from "../../support/property.js";

const record = (value: fc.Arbitrary<unknown>) => fc.dictionary(fc.constantFrom("a", "b", "${C}"), value);

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(1, "x", "${Y}", null, false),
    fc.array(tie("value"), { maxLength: 5 }),
    record(tie("value")),
  ),
}));

it("the edits between two values turn a file of one into strict JSON of the other, and leave nothing to do", () => {
  fc.assert(
    fc.property(record(value), record(value), fc.constantFrom(0, 2), (before, after, indent) => {
      const edited = JSON.parse(editJson5(JSON.stringify(before, null, indent), editsBetween(before, after)));
      expect(edited).toEqual(after);
      expect(editsBetween(edited, after)).toEqual([]);
    }),
    { numRuns: 500 },
  );
});
