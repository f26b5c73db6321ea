import { expect, it } from "vitest";
import { chunkTextForOutbound, chunkTextRanges } from "../../../src/adapters/plugin-sdk/text-chunking.js";
import * as chunks from "../../../src/domain/messaging/chunks.js";
import { fencesIn } from "../../../src/domain/messaging/code-regions.js";
import { fc } from "../../support/property.js";
import { joined, prose } from "./samples.js";

const { chunkText, chunkMarkdownText, chunkByNewline, chunkByParagraph, resolveChunkMode, resolveTextChunkLimit } =
  chunks;
const chunkers = Object.entries({
  chunkText,
  chunkMarkdownText,
  chunkByNewline,
  chunkByParagraph,
  chunkTextForOutbound,
});
const ink = (text) => text.replace(/\s/g, "");

it.each(chunkers)("%s keeps within the limit, loses only white space and halves no character", (_, chunk) => {
  fc.assert(
    fc.property(prose, fc.integer({ min: 2, max: 20 }), (text, limit) => {
      const parts = chunk(text, limit);
      expect(parts.filter((part) => part.length > limit || !part.isWellFormed())).toEqual([]);
      expect(ink(parts.join(""))).toBe(ink(text));
    }),
  );
});

it.each(chunkers)("%s takes a senseless limit as none, and a fraction as one", (_, chunk) => {
  for (const limit of [0, -1, Number.NaN, Infinity]) expect(chunk("a b", limit)).toEqual(["a b"]);
  expect(chunk("a😀", 0.5)).toEqual(["a", "😀"]);
});

it("prefers a line break, then a space, and keeps parentheses and joined emoji whole", () => {
  expect(chunkText("ab\ncd ef gh", 9)).toEqual(["ab", "cd ef gh"]);
  expect(chunkText("a (b c d) efg", 7)).toEqual(["a", "(b c d)", "efg"]);
  expect(chunkText("👨‍👩‍👧x👨‍👩‍👧", 12)).toEqual(["👨‍👩‍👧x", "👨‍👩‍👧"]);
});

it("closes a code block at a cut and opens it again with its language", () => {
  expect(chunkMarkdownText("```js\nline one\nline two\n```\nafter", 20)).toEqual([
    "```js\nline one\n```",
    "```js\nline two\n```",
    "after",
  ]);
});

it("gives every chunk whole code blocks, within the limit", () => {
  const block = joined(["x", "xxxxxxxxxxxxxxx", " ", "\n", "😀"]).map((code) => `\`\`\`js\n${code}\n\`\`\``);
  fc.assert(
    fc.property(joined(fc.oneof(block, prose), "\n", 4), fc.integer({ min: 14, max: 40 }), (text, limit) => {
      const parts = chunkMarkdownText(text, limit);
      expect(
        parts.filter((part) => part.length > limit || fencesIn(`${part}\nz`).at(-1)?.end === part.length + 2),
      ).toEqual([]);
      expect(parts.join("").match(/x|😀/gu)).toEqual(text.match(/x|😀/gu));
    }),
    { numRuns: 500 },
  );
});

it("packs paragraphs, and does not take a blank line in code for the end of one", () => {
  expect(chunks.chunkTextWithMode("ab\n\ncd\n\nef", 6, "newline")).toEqual(["ab\n\ncd", "ef"]);
  expect(chunks.chunkMarkdownTextWithMode("hi\n\n```\na\n\nb\n```", 14, "newline")).toEqual(["hi", "```\na\n\nb\n```"]);
});

it("covers the whole text with ranges", () => {
  fc.assert(
    fc.property(prose, fc.nat(9), (text, limit) => {
      const ranges = chunkTextRanges(text, { limit, mode: "preferred" });
      expect(ranges.map(({ start, end }) => text.slice(start, end)).join("")).toBe(text);
    }),
  );
});

it("reads an account's settings before its channel's, in both spellings", () => {
  const accounts = { Work: { textChunkLimit: 7, streaming: { chunkMode: "length" } } };
  const cfg = { channels: { irc: { textChunkLimit: 5, chunkMode: "newline", accounts } } };
  expect(["work", "constructor"].map((id) => resolveTextChunkLimit(cfg, "irc", id))).toEqual([7, 5]);
  expect(["work", "other"].map((id) => resolveChunkMode(cfg, "irc", id))).toEqual(["length", "newline"]);
  expect(resolveTextChunkLimit(cfg, "sms", null, { fallbackLimit: 160 })).toBe(160);
  expect(resolveTextChunkLimit(undefined)).toBe(4000);
});
