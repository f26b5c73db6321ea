import { resolveOptionalIntegerOption } from "../coerce/bounds.js";
import {
  asFiniteNumber,
  asPositiveFiniteNumber,
  asSafeIntegerInRange,
  parseStrictNonNegativeInteger,
} from "../coerce/numbers.js";

/** A timer that is set for much longer overflows, and fires at once. */
export const MAX_TIMER_TIMEOUT_MS = 2_147_000_000;

export const MAX_TIMER_TIMEOUT_SECONDS = MAX_TIMER_TIMEOUT_MS / 1000;

const clampDelay = (ms: unknown, minMs: number): number | undefined =>
  resolveOptionalIntegerOption(ms, { min: Math.floor(minMs), max: MAX_TIMER_TIMEOUT_MS });

export const clampTimerTimeoutMs = (ms: unknown, minMs = 1): number | undefined => clampDelay(ms, Math.max(1, minMs));

export const clampPositiveTimerTimeoutMs = (ms: unknown): number | undefined =>
  clampTimerTimeoutMs(asPositiveFiniteNumber(ms));

export const resolveTimerTimeoutMs = (ms: unknown, fallbackMs: number, minMs = 1): number =>
  clampDelay(asFiniteNumber(ms) ?? fallbackMs, Math.max(0, minMs)) ?? Math.max(0, Math.floor(minMs));

export const resolvePositiveTimerTimeoutMs = (ms: unknown, fallbackMs: number): number =>
  resolveTimerTimeoutMs(asPositiveFiniteNumber(ms), fallbackMs);

export const addTimerTimeoutGraceMs = (timeoutMs: unknown, graceMs = 5000): number | undefined => {
  const timeout = asFiniteNumber(timeoutMs);
  return timeout === undefined ? undefined : clampTimerTimeoutMs(timeout + graceMs);
};

export const finiteSecondsToTimerSafeMilliseconds = (
  value: unknown,
  options: { floorSeconds?: boolean } = {},
): number | undefined => {
  const seconds = Math.min(asPositiveFiniteNumber(value) ?? 0, MAX_TIMER_TIMEOUT_SECONDS);
  return Math.floor((options.floorSeconds ? Math.floor(seconds) : seconds) * 1000) || undefined;
};

/** Takes whole seconds only, as a number or a string. */
export const nonNegativeSecondsToSafeMilliseconds = (value: unknown): number | undefined =>
  asSafeIntegerInRange((parseStrictNonNegativeInteger(value) ?? Number.NaN) * 1000, {});

export const positiveSecondsToSafeMilliseconds = (value: unknown): number | undefined =>
  nonNegativeSecondsToSafeMilliseconds(value) || undefined;
