/** `as*` takes numbers only. `parse*` also takes a string, if the whole of it is a decimal number. */

export interface NumberRange {
  min?: number;
  max?: number;
  minExclusive?: boolean;
  maxExclusive?: boolean;
}

/** The furthest from 1970 that a `Date` reaches. */
export const MAX_DATE_TIMESTAMP_MS = 8.64e15;

export const asFiniteNumber = (value: unknown): number | undefined =>
  typeof value === "number" && Number.isFinite(value) ? value : undefined;

export const asFiniteNumberInRange = (value: unknown, range: NumberRange): number | undefined => {
  const { min = -Infinity, max = Infinity } = range;
  const number = asFiniteNumber(value);
  if (number === undefined || number < min || number > max) return undefined;
  return (range.minExclusive && number === min) || (range.maxExclusive && number === max) ? undefined : number;
};

export const asSafeIntegerInRange = (value: unknown, range: { min?: number; max?: number }): number | undefined =>
  Number.isSafeInteger(value) ? asFiniteNumberInRange(value, { min: range.min, max: range.max }) : undefined;

export const asPositiveSafeInteger = (value: unknown): number | undefined => asSafeIntegerInRange(value, { min: 1 });

export const asDateTimestampMs = (value: unknown): number | undefined =>
  asFiniteNumberInRange(value, { min: -MAX_DATE_TIMESTAMP_MS, max: MAX_DATE_TIMESTAMP_MS });

const numberIfSpelt = (value: unknown, spelling: RegExp): unknown =>
  typeof value === "string" && spelling.test(value.trim()) ? Number(value) : value;

export const parseStrictFiniteNumber = (value: unknown): number | undefined =>
  asFiniteNumber(numberIfSpelt(value, /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i));

export const parseFiniteNumber = parseStrictFiniteNumber;

export const parseStrictInteger = (value: unknown): number | undefined =>
  asSafeIntegerInRange(numberIfSpelt(value, /^[+-]?\d+$/), {});

export const parseStrictNonNegativeInteger = (value: unknown): number | undefined =>
  asSafeIntegerInRange(parseStrictInteger(value), { min: 0 });

export const parseStrictPositiveInteger = (value: unknown): number | undefined =>
  asPositiveSafeInteger(parseStrictInteger(value));

export const asNonNegativeFiniteNumber = (value: unknown): number | undefined =>
  asFiniteNumberInRange(value, { min: 0 });

export const asPositiveFiniteNumber = (value: unknown): number | undefined =>
  asFiniteNumberInRange(value, { min: 0, minExclusive: true });

export const MAX_TCP_PORT = 65_535;

export const parseTcpPort = (raw: unknown): number | null =>
  asSafeIntegerInRange(parseStrictInteger(raw), { min: 1, max: MAX_TCP_PORT }) ?? null;
