import { expect, it } from "vitest";
import { edited, editsIn } from "../../src/domain/sessions/edits.js";
import { newEntry } from "../../src/domain/sessions/entry.js";
import { extensionState, withExtension, withoutExtensions } from "../../src/domain/sessions/extensions.js";
import { staleness } from "../../src/layers/sessions/staleness.js";
import { fc } from "../support/property.js";

const HOUR = 3_600_000;
const entryAt = (now: number) => newEntry({ agentId: "main", sessionKey: "agent:main:s" }, "id", now);
const time = fc.integer({ min: 0, max: 4e12 });
const name = fc.oneof(fc.string(), fc.constantFrom("__proto__", "constructor"));

it("resets daily once the hour has struck since the session began, and never unless asked", () => {
  const local = (day: number, hour: number, minute = 0) => new Date(2026, 5, day, hour, minute).getTime();
  const after = (began: number, now: number) => staleness({ mode: "daily" }, entryAt(began), now);
  expect([after(local(9, 5), local(10, 3, 59)), after(local(10, 3, 59), local(10, 4))]).toEqual([undefined, "daily"]);
  fc.assert(
    fc.property(time, fc.integer({ min: 0, max: 23 }), (began, atHour) => {
      const at = (policy: object, later: number) => staleness(policy, entryAt(began), began + later);
      expect(at({ mode: "daily", atHour }, 0)).toBeUndefined();
      expect(at({ mode: "daily", atHour }, 26 * HOUR)).toBe("daily");
      expect(at({}, 999 * HOUR) ?? at({ mode: "none", idleMinutes: 1 }, 999 * HOUR)).toBeUndefined();
    }),
  );
});

it("leaves no trace of an extension that is erased, whatever it is called", () =>
  fc.assert(
    fc.property(name, name, fc.integer(), (id, namespace, state) => {
      const extension: any = { owner: { id }, names: [namespace], args: [{ sessionEntrySlotKey: "slot" }] };
      const set = withExtension(entryAt(0), extension, state, () => {});
      expect([extensionState(set, id, namespace), (set as any).slot]).toEqual([state, state]);
      expect(withoutExtensions(set, id)).toStrictEqual(entryAt(0));
    }),
  ));

it("lets no answer of a plugin's change the host's fields", () => {
  const answers = fc.dictionary(fc.constantFrom(...Object.keys(entryAt(0)), "label", "own"), fc.jsonValue());
  fc.assert(
    fc.property(answers, fc.boolean(), (answer, isWhole) => {
      expect(edited(entryAt(0), editsIn(entryAt(0), answer, isWhole))).toMatchObject(entryAt(0));
    }),
  );
});
