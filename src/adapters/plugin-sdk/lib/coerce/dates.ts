import { resolveOptionalIntegerOption } from "./bounds.js";
import { asDateTimestampMs, asFiniteNumber, asPositiveFiniteNumber, parseStrictPositiveInteger } from "./numbers.js";

export const parseDateStringTimestampMs = (value: unknown): number | undefined =>
  typeof value === "string" ? asFiniteNumber(Date.parse(value.trim())) : undefined;

/** A string is a date, even if it is all digits. */
export const parseDateFirstTimestampMs = (value: unknown): number | undefined =>
  asFiniteNumber(value) ?? parseDateStringTimestampMs(value);

export const resolveExpiresAtMsFromEpochSeconds = (
  value: unknown,
  { bufferMs = 0, maxMs = Infinity }: { bufferMs?: number; maxMs?: number } = {},
): number | undefined => {
  const seconds = resolveOptionalIntegerOption(asPositiveFiniteNumber(value)) ?? parseStrictPositiveInteger(value);
  const expiry = seconds === undefined ? undefined : asDateTimestampMs(seconds * 1000 - bufferMs);
  return expiry !== undefined && expiry <= maxMs ? expiry : undefined;
};

/** Tells seconds from now, seconds since 1970 and milliseconds since 1970 apart by their size. */
export const resolveExpiresAtMsFromDurationOrEpoch = (
  value: unknown,
  options: { nowMs?: number; relativeSecondsThreshold?: number; absoluteMillisecondsThreshold?: number } = {},
): number | undefined => {
  const { nowMs = Date.now(), relativeSecondsThreshold = 1e9, absoluteMillisecondsThreshold = 1e12 } = options;
  const number = parseStrictPositiveInteger(value) ?? Number.NaN;
  if (number < relativeSecondsThreshold) return asDateTimestampMs(nowMs + number * 1000);
  return asDateTimestampMs(number < absoluteMillisecondsThreshold ? number * 1000 : number);
};
