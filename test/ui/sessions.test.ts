import { expect, it } from "vitest";
import { actionsFor } from "../../src/adapters/ui/page/screens/descriptors/actions-for.js";
import { hostOf, transcriptOf } from "../../src/adapters/ui/page/screens/sessions/catalogs/shapes.js";
import { fc } from "../support/property.js";

const withAny = (keys: string, more = {}) =>
  fc.oneof(
    fc.jsonValue(),
    fc.record({ ...Object.fromEntries(keys.split(" ").map((key) => [key, fc.jsonValue()])), ...more }),
  );

it("makes only text of whatever a catalog gives", () => {
  const thread = withAny("threadId sourceHomeId name cwd status archived updatedAt");
  const host = withAny("hostId label connected error nextCursor", { sessions: fc.array(thread) });
  const read = withAny("label nextCursor", { items: fc.array(withAny("type text")) });
  fc.assert(
    fc.property(host, read, (host, read) => {
      const [{ threads, ...own }, { items, ...rest }] = [hostOf(host), transcriptOf(read)];
      const values = [own, rest, ...threads, ...items].flatMap(Object.values);
      expect(values.filter((value) => typeof value === "object")).toEqual([]);
      for (const title of [own.label, ...threads.map(({ name }) => name)]) expect(title).toMatch(/\S/);
    }),
  );
});

it("gives each action of a plugin with cards to the card of its id, or else to all that have none of their own", () => {
  const ids = { pluginId: fc.constantFrom("a", "b"), id: fc.constantFrom("x", "y", "z") };
  const distinct = (more = {}) =>
    fc.uniqueArray(fc.record({ ...ids, ...more }), { selector: ({ pluginId, id }) => pluginId + id });
  fc.assert(
    fc.property(distinct({ surface: fc.constantFrom("session", "tab") }), distinct(), (descriptors, sessionActions) => {
      const cards = descriptors.filter(({ surface }: any) => surface !== "tab");
      for (const action of sessionActions) {
        const own = cards.filter(({ pluginId }) => pluginId === action.pluginId);
        const named = own.filter(({ id }) => id === action.id);
        const free = own.filter(
          (card) => !sessionActions.some((one) => one.pluginId === card.pluginId && one.id === card.id),
        );
        const holders = cards.filter((card) =>
          actionsFor(card as any, { descriptors, sessionActions } as any).includes(action as any),
        );
        expect(holders).toEqual(named.length > 0 ? named : free);
      }
    }),
  );
});
