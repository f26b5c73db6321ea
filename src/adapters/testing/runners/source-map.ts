/** One source map for a file that the loader compiled, in however many steps, for coverage tools and Node. */
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Script } from "../../loader/compile/compiler.js";
import { type Position, positionMapper } from "../../loader/compile/positions.js";

/** A place in a line of the code, counted from 0, and where the text from there on came from. */
interface Segment {
  readonly column: number;
  readonly from?: Position;
}

export type Lines = ReadonlyArray<ReadonlyArray<Segment>>;

export const linesOf = (text: string): string[] => text.split(/\r\n|[\n\r\u2028\u2029]/);

export const originsOf = ({ mappings, verbatim }: Script): ((position: Position) => Position | undefined) =>
  verbatim ? ({ line, column }) => ({ line: line - 1, column }) : positionMapper(mappings() ?? []);

/** Says where each token came from. The loader's two lines, and what esbuild adds, come from nowhere. */
export const segmentsOf = (script: Script): Lines => {
  const originOf = originsOf(script);
  return linesOf(script.code).map((text, index, lines) => {
    if (index === 0 || index === lines.length - 1 || text === "var chela_module_exports = {};") return [];
    const segments: Segment[] = [];
    for (const { index: column } of text.matchAll(/[\w$]+|\S/g)) {
      const from = originOf({ line: index + 1, column: column + 1 });
      const last = segments.at(-1)?.from;
      if (from && (from.line !== last?.line || from.column !== last.column)) segments.push({ column, from });
    }
    return segments;
  });
};

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const digits = (rest: number): string =>
  rest < 32 ? DIGITS.charAt(rest) : DIGITS.charAt(32 | (rest & 31)) + digits(rest >>> 5);

const vlq = (value: number): string => digits(value < 0 ? (-value << 1) | 1 : value << 1);

/** The `mappings` field. */
export const encode = (lines: Lines): string => {
  let last: Position = { line: 1, column: 1 };
  const encodeOne = ({ column, from }: Segment, index: number, line: ReadonlyArray<Segment>): string => {
    const origin = from ? [0, from.line - last.line, from.column - last.column] : [];
    last = from ?? last;
    return [column - (line[index - 1]?.column ?? 0), ...origin].map(vlq).join("");
  };
  return lines.map((line) => line.map(encodeOne).join()).join(";");
};

export const sourceMapOf = (file: string, lines: Lines) => ({
  version: 3,
  names: [],
  sources: [pathToFileURL(file).href],
  sourcesContent: [readFileSync(file, "utf8")],
  mappings: encode(lines),
});
