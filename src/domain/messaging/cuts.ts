/** Where text may be cut. */

/** A limit as a whole number of UTF-16 units. Zero, a negative number or no number at all means no limit. */
export const usableLimit = (limit: number): number => (limit > 0 ? Math.max(1, Math.floor(limit)) : Infinity);

export const isSpace = (character: string | undefined): boolean => character?.trim() === "";

export const splitsPair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

const PLAIN_PAIR = /^[ -~]{2}$/;

/**
 * The last place up to `end` that keeps what a reader sees as one character whole. If that is too long to fit, its
 * code points stay whole, even at the cost of one unit too many. Always past `start`.
 */
export const hardCut = (text: string, start: number, end: number): number => {
  if (end >= text.length) return text.length;
  if (PLAIN_PAIR.test(text.slice(end - 1, end + 1))) return end;
  const back = new Intl.Segmenter().segment(text.slice(start, end + 2)).containing(end - start)?.index;
  if (back) return start + back;
  if (!splitsPair(text, end)) return end;
  return end - 1 > start ? end - 1 : end + 1;
};

/** The last line break between `start` and `end`, else the last space, but not within parentheses. */
export const softCut = (
  text: string,
  start: number,
  end: number,
  isAllowed: (at: number) => boolean = () => true,
): number | undefined => {
  let line: number | undefined;
  let space: number | undefined;
  let depth = 0;
  for (let at = start; at < end; at++) {
    if (!isAllowed(at)) continue;
    const character = text[at];
    if (character === "(") depth++;
    else if (depth > 0) depth -= character === ")" ? 1 : 0;
    else if (at > start && character === "\n") line = at;
    else if (at > start && isSpace(character)) space = at;
  }
  return line ?? space;
};

type Find = (start: number, end: number) => number | undefined;

/** Cuts where `find` says, else at the limit. The white space after a cut is in no range. */
export const cutRanges = (text: string, limit: number, find: Find): Array<readonly [number, number]> => {
  const size = usableLimit(limit);
  const ranges: Array<readonly [number, number]> = [];
  let start = 0;
  while (text.length - start > size) {
    const cut = find(start, start + size) ?? hardCut(text, start, start + size);
    ranges.push([start, cut]);
    for (start = cut; isSpace(text[start]); ) start++;
  }
  return start < text.length ? [...ranges, [start, text.length]] : ranges;
};

/** A text that fits stays as it is. Otherwise no chunk ends in white space. */
export const cutText = (text: string, limit: number, find: Find): string[] =>
  text.length <= usableLimit(limit)
    ? [text].filter(Boolean)
    : cutRanges(text, limit, find)
        .map((range) => text.slice(...range).trimEnd())
        .filter(Boolean);
