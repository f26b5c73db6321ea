/** Finds the code in Markdown, where tags and markers are only text. */

export interface Region {
  readonly start: number;
  readonly end: number;
}

export interface Fence extends Region {
  readonly openLine: string;
  /** The opener without its language, which also closes the block. */
  readonly closeLine: string;
}

const FENCE_LINE = /^ {0,3}(`{3,}|~{3,})/;

/** A block that is never closed runs to the end of the text. */
export const fencesIn = (text: string): Fence[] => {
  const fences: Fence[] = [];
  let open: (Omit<Fence, "end"> & { readonly marker: string }) | undefined;
  let start = 0;
  for (const line of text.split("\n")) {
    const [closeLine = "", marker] = FENCE_LINE.exec(line) ?? [];
    const info = line.slice(closeLine.length);
    if (marker && !open) {
      if (marker[0] === "~" || !info.includes("`")) open = { start, openLine: line, closeLine, marker };
    } else if (open && marker?.startsWith(open.marker) && info.trim() === "") {
      fences.push({ ...open, end: start + line.length });
      open = undefined;
    }
    start += line.length + 1;
  }
  return open ? [...fences, { ...open, end: text.length }] : fences;
};

/** The one of some sorted, disjoint regions that holds a position. */
export const regionAt = <R extends Region>(regions: ReadonlyArray<R>, at: number): R | undefined => {
  let [low, high] = [0, regions.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((regions[middle] as R).end <= at) low = middle + 1;
    else high = middle;
  }
  const found = regions[low];
  return found && found.start <= at ? found : undefined;
};

/** Pairs runs of backticks of equal length, within one paragraph. */
const spansIn = (text: string, offset: number): Region[] => {
  const runs = [...text.matchAll(/`+|\n[ \t\r]*\n/g)];
  const nextOfLength = new Map<number, number>();
  const closers: Array<number | undefined> = new Array(runs.length);
  for (let index = runs.length - 1; index >= 0; index--) {
    const run = runs[index] as RegExpExecArray;
    if (run[0][0] === "\n") nextOfLength.clear();
    else {
      closers[index] = nextOfLength.get(run[0].length - (text[run.index - 1] === "\\" ? 1 : 0));
      nextOfLength.set(run[0].length, run.index + run[0].length);
    }
  }
  const spans: Region[] = [];
  runs.forEach(({ index }, position) => {
    const end = closers[position];
    if (end && offset + index >= (spans.at(-1)?.end ?? 0)) spans.push({ start: offset + index, end: offset + end });
  });
  return spans;
};

/** Lines indented by four spaces or a tab that do not continue a paragraph. */
const indentedIn = (text: string, offset: number): Region[] => {
  const blocks: Array<{ start: number; end: number }> = [];
  let state: "between" | "paragraph" | "code" = "between";
  let start = offset;
  for (const line of text.split("\n")) {
    const last = blocks.at(-1);
    if (line.trim() === "") state = state === "code" ? "code" : "between";
    else if (state === "paragraph" || !/^(?: {4}| {0,3}\t)/.test(line)) state = "paragraph";
    else if (state === "code" && last) last.end = start + line.length;
    else {
      blocks.push({ start, end: start + line.length });
      state = "code";
    }
    start += line.length + 1;
  }
  return blocks;
};

const fillGaps = (text: string, known: Region[], find: (gap: string, offset: number) => Region[]): Region[] =>
  [...known, undefined].flatMap((next, index) => {
    const from = known[index - 1]?.end ?? 0;
    const found = find(text.slice(from, next?.start), from);
    return next ? [...found, { start: next.start, end: next.end }] : found;
  });

/** Fenced and indented blocks, in order. */
export const codeBlocksIn = (text: string): Region[] => fillGaps(text, fencesIn(text), indentedIn);

/** Blocks and inline spans, in order. */
export const codeIn = (text: string): Region[] => fillGaps(text, codeBlocksIn(text), spansIn);

/** Replaces the matches of a global pattern that do not start in code. */
export const replaceOutsideCode = (
  text: string,
  pattern: RegExp,
  replacement: (match: RegExpExecArray) => string,
): string => {
  let code: Region[] | undefined;
  let [result, from] = ["", 0];
  for (const match of text.matchAll(pattern)) {
    code ??= codeIn(text);
    if (regionAt(code, match.index)) continue;
    result += text.slice(from, match.index) + replacement(match);
    from = match.index + match[0].length;
  }
  return result + text.slice(from);
};
