import { secretsIn } from "../config/redaction.js";
import type { JsonValue } from "../contract/values.js";
import { childrenOf, formatPath, getIn, isRecord, nestsDeeperThan, type Path, setIn } from "../data.js";
import { MASK } from "../telemetry/secret-shapes.js";
import { toJson } from "../tools/result.js";
import type { Change } from "./step.js";

/** What a step did to some data, and how much of that a trace shows. */

export type Redact = (text: string) => string;

export const TRACE_LIMITS = { changes: 20, valueChars: 300, textChars: 2_000, depth: 128 } as const;

/** Masking reads the whole of a text, which is not worth it for an image. */
const LONGEST_READ = 200_000;
const CONTEXT_CHARS = 40;

const UNREADABLE = "[not JSON, or nested too deep]";

/** The data as it is now, in plain JSON, whatever a plugin has made of it or does to it later. */
export const snapshot = (value: unknown): unknown => {
  try {
    const copy: unknown = value === undefined ? undefined : JSON.parse(toJson(value));
    return nestsDeeperThan(copy, TRACE_LIMITS.depth) ? UNREADABLE : copy;
  } catch {
    return UNREADABLE;
  }
};

export interface Difference {
  readonly path: Path;
  readonly before: unknown;
  readonly after: unknown;
}

/** The deepest places at which two snapshots differ. Unlike `changedPaths`, it looks into lists. */
export const differences = (before: unknown, after: unknown, path: Path = []): ReadonlyArray<Difference> => {
  if (before === after) return [];
  if (![isRecord, Array.isArray].some((is) => is(before) && is(after))) return [{ path, before, after }];
  const keys = new Set([...childrenOf(before), ...childrenOf(after)].map(([key]) => key));
  return [...keys].flatMap((key) => differences(getIn(before, [key]), getIn(after, [key]), [...path, key]));
};

const excerpt = (text: string, most: number, from = 0): string =>
  `${from > 0 ? "…" : ""}${text.slice(from, from + most).toWellFormed()}${text.length > from + most ? "…" : ""}`;

const maskedText = (text: string, redact: Redact): string =>
  text.length > LONGEST_READ ? `[${text.length} characters]` : redact(text);

/** Masked before it is cut, so that a cut leaves no half of a secret. */
export const shownText = (text: string, redact: Redact, most: number = TRACE_LIMITS.textChars): string =>
  excerpt(maskedText(text, redact), most);

/** Also masks what stands under a key such as `token`, in the value or at the end of its path. */
const masked = (value: unknown, path: Path, redact: Redact): unknown => {
  const keys = path.filter((key) => typeof key === "string");
  const secrets = new Set(secretsIn(setIn(undefined, keys, value)));
  const walk = (part: unknown): unknown => {
    if (typeof part === "string") return part && secrets.has(part) ? MASK : maskedText(part, redact);
    if (typeof part === "number") return redact(String(part)) === String(part) ? part : MASK;
    if (Array.isArray(part)) return part.map(walk);
    if (!isRecord(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, child]) => [maskedText(key, redact), walk(child)]));
  };
  return walk(value);
};

/** A value that is too long becomes the start of its JSON. */
const bounded = (value: unknown, most: number, from = 0): JsonValue => {
  const text = typeof value === "string" ? value : toJson(value);
  return text.length > most || from > 0 ? excerpt(text, most, from) : (value as JsonValue);
};

export const shownValue = (value: unknown, redact: Redact): JsonValue =>
  bounded(masked(value, [], redact), TRACE_LIMITS.textChars);

/** Two long texts are shown from just before the place where they part. */
const partingOf = (before: unknown, after: unknown): number => {
  if (typeof before !== "string" || typeof after !== "string") return 0;
  if (Math.max(before.length, after.length) <= TRACE_LIMITS.valueChars) return 0;
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  return Math.max(0, same - CONTEXT_CHARS);
};

export const shownChanges = (found: ReadonlyArray<Difference>, redact: Redact): ReadonlyArray<Change> =>
  found.slice(0, TRACE_LIMITS.changes).map(({ path, ...sides }) => {
    const [before, after] = [masked(sides.before, path, redact), masked(sides.after, path, redact)];
    const from = partingOf(before, after);
    const safePath = path.map((key) => (typeof key === "string" ? maskedText(key, redact) : key));
    return {
      path: excerpt(formatPath(safePath), TRACE_LIMITS.valueChars),
      ...(before !== undefined && { before: bounded(before, TRACE_LIMITS.valueChars, from) }),
      ...(after !== undefined && { after: bounded(after, TRACE_LIMITS.valueChars, from) }),
    };
  });
