import JSON5 from "json5";
import type { Path } from "../../domain/data.js";

/** Where a value is written. Offsets index the text, and `end` is exclusive. */
export interface Outline {
  readonly start: number;
  readonly end: number;
  /** Those of an object or an array, in the order written. */
  readonly members: ReadonlyArray<Member>;
}

export interface Member {
  readonly key: string | number;
  /** Where the key starts. In an array, where the value does. */
  readonly start: number;
  readonly value: Outline;
  /** Where the comma after the value is, if there is one. */
  readonly comma: number | undefined;
}

const STRING = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"|'[^'\\]*(?:\\[^][^'\\]*)*'`;
export const COMMENT = String.raw`//.*|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/`;
const TOKEN = new RegExp(String.raw`${COMMENT}|${STRING}|[{}[\],:]|[^\s{}[\],:/]+`, "g");
const ALL_BUT_COLONS = new RegExp(`${COMMENT}|${STRING}|[^:"'/]+`, "g");
/** Sticky, or each of many comments that never close would be read to the end of the text. */
const LEADING_GAPS = new RegExp(String.raw`\s+|${COMMENT}`, "gy");

export const hasOnlyComments = (text: string): boolean => text.replace(LEADING_GAPS, "") === "";

/** How many keys a valid JSON5 text spells out, repeats included. */
export const countWrittenKeys = (text: string): number => text.replace(ALL_BUT_COLONS, "").length;

const decodeKey = (token: string): string => {
  if (!token.includes("\\")) return /^["']/.test(token) ? token.slice(1, -1) : token;
  return Object.keys(JSON5.parse(`{${token}:0}`))[0] as string;
};

/** The positions that a parser forgets. It checks nothing: `text` must already have parsed as JSON5. */
export const outlineOf = (text: string): Outline => {
  const tokens = [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith("/"));
  let next = 0;
  const peek = () => tokens[next] as RegExpExecArray;
  const take = () => tokens[next++] as RegExpExecArray;

  const readValue = (): Outline => {
    const { 0: first, index: start } = take();
    if (first !== "{" && first !== "[") return { start, end: start + first.length, members: [] };
    const members: Member[] = [];
    while (peek()[0] !== "}" && peek()[0] !== "]") {
      const { 0: name, index } = peek();
      if (first === "{") next += 2;
      const key = first === "{" ? decodeKey(name) : members.length;
      members.push({ key, start: index, value: readValue(), comma: peek()[0] === "," ? take().index : undefined });
    }
    return { start, end: take().index + 1, members };
  };
  return readValue();
};

const membersByKey = new WeakMap<Outline, ReadonlyMap<string, Member>>();

/** Of a repeated key, the one that counts. */
export const memberOf = (outline: Outline, key: string | number | undefined): Member | undefined => {
  if (key === undefined) return undefined;
  const byKey = membersByKey.get(outline) ?? new Map(outline.members.map((member) => [`${member.key}`, member]));
  membersByKey.set(outline, byKey);
  return byKey.get(`${key}`);
};

/** The offset of the member at `path`, else that of its nearest ancestor that is written. */
export const offsetOf = (outline: Outline, [key, ...rest]: Path, start = outline.start): number => {
  const member = memberOf(outline, key);
  return member ? offsetOf(member.value, rest, member.start) : start;
};
