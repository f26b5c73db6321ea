import { expect, it } from "vitest";
import { withTurn } from "../../src/domain/context/assembly.js";
import { isFlushDue } from "../../src/domain/memory/flush.js";
import { sectionLines } from "../../src/domain/memory/section.js";
import { budgetFor } from "../../src/domain/turns/compaction.js";
import { fc } from "../support/property.js";

/** A turn that is still under way: a question, and some rounds of tool calls. Every question has the same text. */
const turnOf = (nth: number, rounds: number): any[] => [
  { role: "user", content: "yes", timestamp: nth },
  ...Array.from({ length: rounds }, (_, round) => [
    { role: "assistant", content: [{ type: "toolCall", id: `${nth}-${round}` }], timestamp: nth },
    { role: "toolResult", toolCallId: `${nth}-${round}`, content: [], timestamp: nth },
  ]).flat(),
];

it("ends what an engine assembles with the whole of the present turn, once, however much of it the engine knew", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(2), { maxLength: 4 }), fc.nat(3), fc.nat(), (earlier, rounds, known) => {
      const answer = { role: "assistant", content: [{ type: "text", text: "ok" }], timestamp: 0 };
      const past = earlier.flatMap((count, nth) => [...turnOf(nth, count), answer]);
      const turn = turnOf(9, rounds);
      const assembled = [...past, ...turn.slice(0, known % (turn.length + 1))];
      expect(withTurn(assembled, [...past, ...turn], turn)).toEqual([...past, ...turn]);
    }),
  );
});

it("leaves a turn as it is that an engine has reworded", () => {
  const turn = turnOf(1, 0);
  const reworded = [{ ...turn[0], content: "[redacted]" }];
  expect(withTurn(reworded, turn, turn)).toEqual(reworded);
});

it("has a flush due by the time of compaction, and never for an empty context, whatever the plan's margins", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1_000, max: 2e6 }), fc.nat(1e5), fc.nat(1e5), (contextWindow, soft, floor) => {
      const plan: any = { softThresholdTokens: soft, reserveTokensFloor: floor };
      const { limit } = budgetFor(contextWindow);
      const isDue = (tokens: number) => isFlushDue(plan, { contextWindow, limit, tokens, bytes: () => 0 });
      expect([isDue(0), isDue(limit)]).toEqual([false, true]);
    }),
  );
});

it("makes the same memory section in any load order", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.string()), (ids) => {
      const others = ids.map((pluginId) => ({ pluginId, lines: [pluginId] }));
      const holder = [{ pluginId: "z", lines: ["first"] }];
      expect(sectionLines(holder, others.toReversed())).toEqual(["first", ...ids.toSorted()]);
    }),
  );
});
