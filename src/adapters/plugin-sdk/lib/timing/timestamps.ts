import { asDateTimestampMs, asPositiveSafeInteger } from "../coerce/numbers.js";
import { positiveSecondsToSafeMilliseconds } from "./delays.js";

interface ExpiryOptions {
  nowMs?: number;
  /** Expire this much early. */
  bufferMs?: number;
  /** But leave at least this long. */
  minRemainingMs?: number;
}

export const resolveDateTimestampMs = (value: unknown, fallback: unknown = Date.now()): number =>
  asDateTimestampMs(value) ?? asDateTimestampMs(fallback) ?? 0;

export const timestampMsToIsoString = (value: unknown): string | undefined => {
  const ms = asDateTimestampMs(value);
  return ms === undefined ? undefined : new Date(ms).toISOString();
};

export const resolveTimestampMsToIsoString = (value: unknown, fallback?: unknown): string =>
  new Date(resolveDateTimestampMs(value, fallback)).toISOString();

export const isFutureDateTimestampMs = (value: unknown, options: { nowMs?: number } = {}): value is number =>
  (asDateTimestampMs(value) ?? -Infinity) > (asDateTimestampMs(options.nowMs ?? Date.now()) ?? Infinity);

/** When something that lasts `value` from now expires. */
export const resolveExpiresAtMsFromDurationMs = (value: unknown, options: ExpiryOptions = {}): number | undefined => {
  const { bufferMs = 0, minRemainingMs = -Infinity } = options;
  const duration = asPositiveSafeInteger(value);
  const now = asDateTimestampMs(options.nowMs ?? Date.now());
  if (duration === undefined || now === undefined) return undefined;
  return asDateTimestampMs(now + Math.max(duration - bufferMs, minRemainingMs));
};

export const resolveExpiresAtMsFromDurationSeconds = (value: unknown, options?: ExpiryOptions): number | undefined =>
  resolveExpiresAtMsFromDurationMs(positiveSecondsToSafeMilliseconds(value), options);
