/** Simpler cuts than a reply's: parentheses and code blocks mean nothing here. */

import { cutText, hardCut, isSpace, usableLimit } from "../../../../domain/messaging/cuts.js";

export interface TextChunkRange {
  start: number;
  end: number;
}

export interface ChunkTextRangesOptions {
  limit: number;
  mode?: "hard" | "preferred";
}

/** Just after the last blank line, else line break, else space, in the range. */
export const preferredCut = (text: string, start: number, end: number): number | undefined => {
  const window = text.slice(start, end);
  const paragraph = [...window.matchAll(/\n[\t ]*\n+/g)].at(-1);
  if (paragraph) return start + paragraph.index + paragraph[0].length;
  let at = window.lastIndexOf("\n");
  if (at < 0) for (at = window.length - 1; at > 0 && !isSpace(window[at]); ) at--;
  return at > 0 || window[0] === "\n" ? start + at + 1 : undefined;
};

/** Ranges that cover the whole text, white space included. */
export const chunkTextRanges = (text: string, { limit, mode }: ChunkTextRangesOptions): TextChunkRange[] => {
  const size = usableLimit(limit);
  const ranges: TextChunkRange[] = [];
  for (let start = 0; start < text.length; ) {
    const soft =
      mode === "preferred" && start + size < text.length ? preferredCut(text, start, start + size) : undefined;
    const end = soft ?? hardCut(text, start, start + size);
    ranges.push({ start, end });
    start = end;
  }
  return ranges;
};

/** Cuts at a line break, else at a space. With `preserveWhitespace` it cuts at the limit, and drops nothing. */
export const chunkTextForOutbound = (
  text: string,
  limit: number,
  options?: { preserveWhitespace?: boolean; formatting?: unknown },
): string[] => {
  if (text === "" && options?.preserveWhitespace !== undefined) return [text];
  if (options?.preserveWhitespace) {
    return chunkTextRanges(text, { limit }).map(({ start, end }) => text.slice(start, end));
  }
  return cutText(text ?? "", limit, (start, end) => {
    const window = text.slice(start, end);
    const at = [window.lastIndexOf("\n"), window.lastIndexOf(" ")].find((found) => found > 0);
    return at && start + at;
  });
};

export const avoidTrailingHighSurrogateBreak = (text: string, start: number, end: number): number => {
  if (end <= start || (text.codePointAt(end - 1) ?? 0) <= 0xffff) return end;
  return end - 1 > start ? end - 1 : end + 1;
};

export const chunkItems = <T>(items: readonly T[], size: number): T[][] =>
  size > 0
    ? Array.from({ length: Math.ceil(items.length / usableLimit(size)) || Math.min(1, items.length) }, (_, row) =>
        items.slice(row && row * usableLimit(size), (row + 1) * usableLimit(size)),
      )
    : [[...items]];
