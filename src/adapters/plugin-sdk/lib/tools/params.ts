/** Reading a tool's arguments. Models often answer in snake case, so `maxResults` also finds `max_results`. */
import { parseBooleanValue } from "../coerce/booleans.js";
import { normalizeOptionalTrimmedStringList } from "../coerce/lists.js";
import {
  asFiniteNumber,
  asFiniteNumberInRange,
  asSafeIntegerInRange,
  type NumberRange,
  parseStrictFiniteNumber,
} from "../coerce/numbers.js";
import { normalizeOptionalString, readStringValue } from "../coerce/strings.js";
import { ToolInputError } from "./tool-input-error.js";

type Params = Record<string, unknown>;

interface Requirement {
  required?: boolean;
  /** What an error calls the argument. */
  label?: string;
}

interface StringOptions extends Requirement {
  trim?: boolean;
  allowEmpty?: boolean;
}

interface NumberOptions extends Requirement {
  /** Drops a fraction. */
  integer?: boolean;
  /** Refuses a string such as `2px`. */
  strict?: boolean;
  positiveInteger?: boolean;
  nonNegativeInteger?: boolean;
}

const snakeCase = (key: string): string =>
  key.replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_").toLowerCase();

const readRawParam = (params: Params, key: string): unknown => {
  const name = Object.hasOwn(params, key) ? key : snakeCase(key);
  return Object.hasOwn(params, name) ? params[name] : undefined;
};

const demand = <T>(value: T | undefined, key: string, options: Requirement): T | undefined => {
  if (value === undefined && options.required) throw new ToolInputError(`${options.label ?? key} required`);
  return value;
};

export function readStringParam(params: Params, key: string, options: StringOptions & { required: true }): string;
export function readStringParam(params: Params, key: string, options?: StringOptions): string | undefined;
export function readStringParam(params: Params, key: string, options: StringOptions = {}): string | undefined {
  const raw = readStringValue(readRawParam(params, key));
  const text = options.trim === false ? raw : raw?.trim();
  return demand(text === "" && !options.allowEmpty ? undefined : text, key, options);
}

/** One string counts as a list of one. */
export function readStringArrayParam(
  params: Params,
  key: string,
  options: StringOptions & { required: true },
): string[];
export function readStringArrayParam(params: Params, key: string, options?: StringOptions): string[] | undefined;
export function readStringArrayParam(params: Params, key: string, options: StringOptions = {}): string[] | undefined {
  return demand(normalizeOptionalTrimmedStringList([readRawParam(params, key)].flat()), key, options);
}

export const readStringOrNumberParam = (params: Params, key: string, options: Requirement = {}): string | undefined => {
  const raw = readRawParam(params, key);
  return demand(asFiniteNumber(raw)?.toString() ?? normalizeOptionalString(raw), key, options);
};

/** What is not a number is absent, where the readers below throw. */
export const readNumberParam = (params: Params, key: string, options: NumberOptions = {}): number | undefined => {
  const raw = readRawParam(params, key);
  const number = parseStrictFiniteNumber(typeof raw === "string" && !options.strict ? Number.parseFloat(raw) : raw);
  if (number === undefined) return demand(number, key, options);
  if (options.positiveInteger) return asSafeIntegerInRange(number, { min: 1 });
  if (options.nonNegativeInteger) return asSafeIntegerInRange(number, { min: 0 });
  return options.integer ? Math.trunc(number) : number;
};

const describeRange = ({ min, max, minExclusive, maxExclusive }: NumberRange): string =>
  (min === undefined ? "" : `, ${minExclusive ? "above" : "at least"} ${min}`) +
  (max === undefined ? "" : `, ${maxExclusive ? "below" : "at most"} ${max}`);

/** Absent, null and blank mean not given. Anything else must fit. */
const numberReader =
  <Options extends NumberRange>(kind: string, check: (number: unknown, range: NumberRange) => number | undefined) =>
  (params: Params, key: string, options?: Options & { message?: string }): number | undefined => {
    const raw = readRawParam(params, key) ?? "";
    if (readStringValue(raw)?.trim() === "") return undefined;
    const number = check(parseStrictFiniteNumber(raw), options ?? {});
    if (number !== undefined) return number;
    throw new ToolInputError(options?.message ?? `${key} must be ${kind}${describeRange(options ?? {})}`);
  };

export const readFiniteNumberParam = numberReader<NumberRange>("a finite number", asFiniteNumberInRange);

export const readPositiveIntegerParam = numberReader<{ max?: number }>("a positive integer", (number, { max }) =>
  asSafeIntegerInRange(number, { min: 1, max }),
);

export const readNonNegativeIntegerParam = numberReader<{ max?: number }>("a non-negative integer", (number, { max }) =>
  asSafeIntegerInRange(number, { min: 0, max }),
);

export const readBooleanParam = (params: Params, key: string): boolean | undefined =>
  parseBooleanValue(readRawParam(params, key), { truthy: ["true"], falsy: ["false"] });

/** An empty emoji is allowed, except to remove one. */
export const readReactionParams = (
  params: Params,
  options: { emojiKey?: string; removeKey?: string; removeErrorMessage: string },
): { emoji: string; remove: boolean; isEmpty: boolean } => {
  const emoji = readStringParam(params, options.emojiKey ?? "emoji", { required: true, allowEmpty: true });
  const remove = params[options.removeKey ?? "remove"] === true;
  if (remove && emoji === "") throw new ToolInputError(options.removeErrorMessage);
  return { emoji, remove, isEmpty: emoji === "" };
};
