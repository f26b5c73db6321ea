import { expect, it } from "vitest";
import { budgetFor, cutFor, piecesOf, tokensOf } from "../../src/domain/turns/compaction.js";
import { fitted, paired, shorten, wellFormed } from "../../src/domain/turns/context.js";
import { textOf } from "../../src/domain/turns/messages.js";
import { assemble } from "../../src/domain/turns/prompt.js";
import { fc } from "../support/property.js";

const id = fc.constantFrom("a", "b", "c");
const words = fc.string({ minLength: 1, maxLength: 200 }).map((text) => `w${text}`);
const text = words.map((it) => ({ type: "text", text: it }));
const call = id.map((it) => ({ type: "toolCall", id: it, name: "t", arguments: {} }));
const message: fc.Arbitrary<any> = fc.oneof(
  fc.record({ role: fc.constant("user"), content: fc.oneof(words, fc.array(text, { minLength: 1, maxLength: 2 })) }),
  fc.record({
    role: fc.constant("assistant"),
    content: fc.array(fc.oneof(text, call), { minLength: 1, maxLength: 3 }),
  }),
  fc.record({ role: fc.constant("toolResult"), toolCallId: id, content: fc.array(text, { maxLength: 2 }) }),
);
const transcript = fc.array(message, { maxLength: 12 });

it("answers each tool call once and at once, whatever was lost, and changes nothing else", () =>
  fc.assert(
    fc.property(transcript, (messages) => {
      const mended: any[] = [...paired(messages)];
      const spoken = messages.filter(({ role }) => role !== "toolResult");
      const calls = (it) => (it.role === "assistant" ? it.content.flatMap((block) => block.id ?? []) : []);
      expect(mended.map((it) => it.toolCallId ?? it)).toEqual(spoken.flatMap((it) => [it, ...calls(it)]));
      expect(paired(mended)).toEqual(mended);
    }),
  ));

it("keeps a sound message as it is, and makes of anything else a sound one or nothing", () =>
  fc.assert(
    fc.property(message, fc.jsonValue(), fc.constantFrom("role", "content", "toolCallId"), (sound, junk, key) => {
      expect(wellFormed(sound)).toEqual(sound);
      for (const spoilt of [junk, { ...sound, [key]: junk }, { ...sound, content: [junk] }]) {
        const mended = wellFormed(spoilt as any);
        if (mended)
          expect([wellFormed(mended), typeof textOf(mended), tokensOf([mended]) >= 0]).toEqual([
            mended,
            "string",
            true,
          ]);
      }
    }),
  ));

it("cuts so that something stays, and no result is parted from its call", () =>
  fc.assert(
    fc.property(transcript, fc.nat(400), (given, keep) => {
      const messages = paired(given);
      const kept = messages.slice(cutFor(messages, keep));
      expect(paired(kept)).toEqual(kept);
      expect(kept.at(-1)).toBe(messages.at(-1));
      const groups = kept.filter(({ role }) => role !== "toolResult").length;
      if (groups > 1) expect(tokensOf(kept)).toBeLessThanOrEqual(keep);
    }),
  ));

it("bounds a text, a tool's result and a summary's pieces, and splits no character", () =>
  fc.assert(
    fc.property(
      fc.fullUnicodeString({ maxLength: 300 }),
      transcript,
      fc.integer({ min: 10, max: 200 }),
      (long, messages, most) => {
        const NOTE = 40;
        expect(shorten(long, most).length).toBeLessThanOrEqual(most + NOTE);
        expect(shorten(long, most).isWellFormed()).toBe(true);
        for (const piece of piecesOf(messages, most)) expect(piece.length).toBeLessThanOrEqual(most + NOTE);
        for (const result of fitted(messages, most).filter(({ role }) => role === "toolResult")) {
          expect(textOf(result).length).toBeLessThanOrEqual(most + 2 * NOTE);
        }
      },
    ),
  ));

it("leaves room in any window, whatever the config asks", () =>
  fc.assert(
    fc.property(fc.integer({ min: 100, max: 2e6 }), fc.option(fc.nat(), { nil: undefined }), (window, tokens) => {
      const { limit, keepRecent } = budgetFor(window, { reserveTokens: tokens, keepRecentTokens: tokens });
      expect([limit >= window / 2, limit <= window, keepRecent < limit]).toEqual([true, true, true]);
    }),
  ));

it("puts additions around the prompt in their order", () =>
  fc.assert(
    fc.property(fc.array(fc.record({ prependContext: id, appendContext: id }, { requiredKeys: [] })), (additions) => {
      const all = (key) => additions.flatMap((added) => added[key] ?? []);
      const { prompt, systemPrompt } = assemble({ prompt: "P", systemPrompt: "S" }, additions);
      expect([prompt.split("\n\n"), systemPrompt]).toEqual([
        [...all("prependContext"), "P", ...all("appendContext")],
        "S",
      ]);
    }),
  ));
