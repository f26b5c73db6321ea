import type { CallFailure } from "./call.js";
import { codeOf, type FailureCode } from "./failures.js";

export const DEFAULT_RETRIES = 2;

/** A provider that asks for a longer wait is left for the next in the chain. */
export const LONGEST_WAIT_MS = 60_000;

const FIRST_WAIT_MS = 500;
const LONGEST_BACK_OFF_MS = 8000;

/** A stall is not among them: it has had its time. */
const PASSING: ReadonlySet<FailureCode> = new Set(["model_rate_limited", "model_unavailable", "model_answer_broken"]);

const amountIn = (value: unknown): number | undefined =>
  typeof value === "string" && /^\d+(\.\d+)?$/.test(value.trim()) ? Number(value) : undefined;

/** From `retry-after-ms`, else from `Retry-After` in seconds or as a date. */
export const askedWaitMs = (headers: CallFailure["headers"], now: number): number | undefined => {
  const after = headers?.["retry-after"];
  const seconds = amountIn(after);
  const date = typeof after === "string" && /[a-z]{3}/i.test(after) ? Date.parse(after) : Number.NaN;
  const wait = amountIn(headers?.["retry-after-ms"]) ?? (seconds === undefined ? date - now : seconds * 1000);
  return Number.isNaN(wait) ? undefined : Math.max(0, Math.ceil(wait));
};

/** How long to wait before trying again, or nothing if that is no use. `chance`, from 0 to 1, keeps callers apart. */
export const retryWaitMs = (failure: CallFailure, retried: number, now: number, chance: number): number | undefined => {
  if (!PASSING.has(codeOf(failure)) || failure.headers?.["x-should-retry"] === "false") return undefined;
  const backOff = Math.min(FIRST_WAIT_MS * 2 ** retried, LONGEST_BACK_OFF_MS) * (1 - chance / 4);
  const wait = askedWaitMs(failure.headers, now) ?? Math.round(backOff);
  return wait <= LONGEST_WAIT_MS ? wait : undefined;
};
