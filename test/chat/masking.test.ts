import { expect, it } from "vitest";
import { KnownSecrets } from "../../src/domain/telemetry/known-secrets.js";
import { fc } from "../support/property.js";

it("a growing text is masked into the start of what the whole will give, wherever it is cut", () => {
  const word = (minLength: number) => fc.string({ unit: fc.constantFrom("a", "b", " "), minLength, maxLength: 9 });
  const cases = fc
    .array(word(6), { minLength: 1, maxLength: 3 })
    .chain((secrets) => fc.tuple(fc.constant(secrets), fc.array(fc.oneof(word(0), fc.constantFrom(...secrets)))));
  fc.assert(
    fc.property(cases, ([secrets, parts]) => {
      const known = new KnownSecrets();
      for (const secret of secrets) known.add(secret);
      const text = `${parts.join("")}.`;
      let told = "";
      for (let length = 0; length <= text.length; length++) {
        const next = known.mask(text.slice(0, length), true);
        expect(next.slice(0, told.length)).toBe(told);
        told = next;
      }
      expect(told).toBe(known.mask(text));
    }),
  );
});
