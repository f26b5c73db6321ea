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
const preferredCut = (text: string, start: number, end: number): number | undefined => {
  const window = text.slice(start, end);
  const paragraph = [...window.matchAll(/\n[\t ]*\n+/g)].at(-1);
  if (paragraph) return start + paragraph.index + paragraph[0].length;
  let at = window.lastIndexOf("\n");
  if (at < 0) for (at = window.length - 1; at > 0 && !isSpace(window[at]); ) at--;
  return at > 0 || window[0] === "\n" ? start + at + 1 : undefined;
};

const cover = (text: string, limit: number, find?: typeof preferredCut): TextChunkRange[] => {
  const size = usableLimit(limit);
  const ranges: TextChunkRange[] = [];
  for (let start = 0; start < text.length; ) {
    const soft = start + size < text.length ? find?.(text, start, start + size) : undefined;
    const end = soft ?? hardCut(text, start, start + size);
    ranges.push({ start, end });
    start = end;
  }
  return ranges;
};

/** Ranges that cover the whole text, white space included. */
export const chunkTextRanges = (text: string, { limit, mode }: ChunkTextRangesOptions): TextChunkRange[] =>
  cover(text, limit, mode === "preferred" ? preferredCut : undefined);

const beforeLastSpace: typeof preferredCut = (text, start, end) => {
  for (let at = end - 1; at > start; at--) if (isSpace(text[at])) return at;
  return undefined;
};

/**
 * Cuts at a line break, else at a space, which is dropped. If `preserveWhitespace` is given at all nothing is dropped:
 * `true` cuts at the limit, and `false` before the last white space.
 */
export const chunkTextForOutbound = (
  text: string,
  limit: number,
  options?: { preserveWhitespace?: boolean; formatting?: unknown },
): string[] => {
  if (options?.preserveWhitespace !== undefined) {
    const ranges = cover(text, limit, options.preserveWhitespace ? undefined : beforeLastSpace);
    return text ? ranges.map(({ start, end }) => text.slice(start, end)) : [text];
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
