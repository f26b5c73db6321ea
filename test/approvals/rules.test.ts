import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { pendingOf, promptOf } from "../../src/domain/approvals/pending.js";
import { DECISIONS, MAX_TIMEOUT_MS, offered, questionOf } from "../../src/domain/approvals/question.js";
import { plainText } from "../../src/domain/text.js";
import { fc } from "../support/property.js";
import { QUESTION } from "./support.js";

const ask = (request: any) => questionOf({ ...QUESTION, ...request }, { toolName: "t" });
const shown = (question: any) => promptOf(pendingOf(question, "plugin:1", 0, (text) => text));

it("offers deny always, and no allow that the plugin left out", () =>
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...DECISIONS), { minLength: 1 }), (listed) => {
      expect(offered(listed).toSorted()).toEqual(DECISIONS.filter((it) => it === "deny" || listed.includes(it)).sort());
    }),
  ));

it("gives any wish for a time limit a deadline within range", () =>
  fc.assert(
    fc.property(fc.oneof(fc.double(), fc.anything()), (timeoutMs) => {
      const { expiresAtMs } = shown(Either.getOrThrow(ask({ timeoutMs })));
      expect(Number.isInteger(expiresAtMs) && expiresAtMs >= 1 && expiresAtMs <= MAX_TIMEOUT_MS).toBe(true);
    }),
  ));

it("counts a title in characters, not in UTF-16 units", () => {
  expect([80, 81].map((length) => Either.isRight(ask({ title: "🚀".repeat(length) })))).toEqual([true, false]);
});

it("shows every letter of a text, and nothing that could drive a terminal", () => {
  const piece = fc.constantFrom("\u001b]0;", "\u001b[", "\u009b", "\u0007", "\r", "\n", "\u202e", "\u2066", "x");
  const letters = (text: string) => text.replace(/[^x]/g, "");
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
      const text = pieces.join("");
      const { title, description, toolName = "" } = shown({ title: text, description: text, toolName: text });
      for (const part of [title, description, toolName]) {
        expect([plainText(part), letters(part)]).toEqual([part, letters(text)]);
      }
      expect(title + toolName).not.toContain("\n");
    }),
  );
});
