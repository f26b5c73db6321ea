/** Cuts a reply into messages that fit a channel. Limits count UTF-16 units. */

import type { ChunkMode } from "./chunk-settings.js";
import { fencesIn, regionAt } from "./code-regions.js";
import { cutText, hardCut, softCut, usableLimit } from "./cuts.js";
import { chunkMarkdownText } from "./markdown-chunks.js";

export { type ChunkMode, resolveChunkMode, resolveTextChunkLimit } from "./chunk-settings.js";
export { chunkMarkdownText };

/** Prefers to cut at a line break, then at a space, and outside parentheses. */
export const chunkText = (text: string, limit: number): string[] =>
  text ? cutText(text, limit, (start, end) => softCut(text, start, end)) : [];

/** One chunk a line. Blank lines go with the line after them, as far as they fit. */
export const chunkByNewline = (
  text: string,
  limit: number,
  options?: {
    readonly splitLongLines?: boolean;
    readonly trimLines?: boolean;
    readonly isSafeBreak?: (index: number) => boolean;
  },
): string[] => {
  const size = usableLimit(limit);
  if (!text || !(limit > 0)) return text ? [text] : [];
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index).filter((at) => options?.isSafeBreak?.(at) ?? true);
  const chunks: string[] = [];
  let [start, blanks] = [0, 0];
  for (const end of [...breaks, text.length]) {
    const raw = text.slice(start, end);
    start = end + 1;
    if (raw.trim() === "") {
      blanks++;
      continue;
    }
    const line = options?.trimLines === false ? raw : raw.trim();
    const lead = "\n".repeat(Math.min(blanks, Math.max(0, size - hardCut(line, 0, 1))));
    const cut = options?.splitLongLines === false ? line.length : hardCut(line, 0, size - lead.length);
    chunks.push(lead + line.slice(0, cut));
    for (const rest of chunkText(line.slice(cut), size)) chunks.push(rest);
    blanks = 0;
  }
  const last = chunks.pop();
  return last === undefined ? [] : [...chunks, last + "\n".repeat(Math.max(0, Math.min(blanks, size - last.length)))];
};

/** Packs whole paragraphs into each chunk. A blank line in a code block does not end a paragraph. */
export const chunkByParagraph = (
  text: string,
  limit: number,
  options?: { readonly splitLongParagraphs?: boolean },
): string[] => {
  if (!text || !(limit > 0)) return text ? [text] : [];
  const size = usableLimit(limit);
  const split = (long: string): string[] => (options?.splitLongParagraphs === false ? [long] : chunkText(long, size));
  const whole = text.replace(/\r\n?|\u2028/g, "\n").replaceAll("\u2029", "\n\n");
  const found = [...whole.matchAll(/\n[\t ]*\n+/g)];
  if (found.length === 0) return split(whole);
  const fences = fencesIn(whole);
  const packs: string[] = [];
  let [start, gap] = [0, ""];
  for (const next of [...found.filter(({ index }) => !regionAt(fences, index)), undefined]) {
    const paragraph = whole.slice(start, next?.index).trimEnd();
    const last = packs.at(-1);
    if (paragraph && last && last.length + gap.length + paragraph.length <= size) {
      packs[packs.length - 1] = last + gap + paragraph;
    } else if (paragraph) packs.push(paragraph);
    gap = next?.[0] ?? "";
    start = (next?.index ?? 0) + gap.length;
  }
  return packs.flatMap(split);
};

export const chunkTextWithMode = (text: string, limit: number, mode: ChunkMode): string[] =>
  mode === "newline" ? chunkByParagraph(text, limit) : chunkText(text, limit);

export const chunkMarkdownTextWithMode = (text: string, limit: number, mode: ChunkMode): string[] =>
  (mode === "newline" ? chunkByParagraph(text, limit, { splitLongParagraphs: false }) : [text]).flatMap((part) =>
    chunkMarkdownText(part, limit),
  );
