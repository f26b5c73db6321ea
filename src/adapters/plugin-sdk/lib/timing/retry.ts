import { clampNumber } from "../coerce/bounds.js";
import { asFiniteNumber } from "../coerce/numbers.js";
import { MAX_TIMER_TIMEOUT_MS } from "./delays.js";
import { sleepWithAbort } from "./wait.js";

export interface RetryConfig {
  attempts?: number;
  minDelayMs?: number;
  maxDelayMs?: number;
  /** The share of a delay that may be added or taken away. With "full", as much again may be added. */
  jitter?: number | "full";
}

export interface RetryInfo {
  attempt: number;
  maxAttempts: number;
  delayMs: number;
  err: unknown;
  label?: string;
}

export interface RetryOptions extends RetryConfig {
  label?: string;
  shouldRetry?: (err: unknown, attempt: number) => boolean;
  /** How long the other side asked to be left alone. */
  retryAfterMs?: (err: unknown) => number | undefined;
  /** Caps that in place of `maxDelayMs`. */
  retryAfterMaxDelayMs?: number;
  /** In place of the doubling. */
  delayMs?: number | ((failure: Omit<RetryInfo, "delayMs">) => number);
  onRetry?: (info: RetryInfo) => unknown;
  random?: () => number;
  sleep?: (ms: number) => Promise<void>;
}

const DEFAULTS: Required<RetryConfig> = { attempts: 3, minDelayMs: 300, maxDelayMs: 30_000, jitter: 0 };

const delayOr = (value: unknown, fallback: number): number =>
  clampNumber(Math.round(asFiniteNumber(value) ?? fallback), 0, MAX_TIMER_TIMEOUT_MS);

export const resolveRetryConfig = (defaults = DEFAULTS, overrides: RetryConfig = {}): Required<RetryConfig> => {
  const minDelayMs = delayOr(overrides.minDelayMs, defaults.minDelayMs);
  const jitter = overrides.jitter === "full" ? "full" : (asFiniteNumber(overrides.jitter) ?? defaults.jitter);
  return {
    attempts: Math.max(1, Math.round(asFiniteNumber(overrides.attempts) ?? defaults.attempts)),
    minDelayMs,
    maxDelayMs: Math.max(minDelayMs, delayOr(overrides.maxDelayMs, defaults.maxDelayMs)),
    jitter: jitter === "full" ? jitter : clampNumber(jitter, 0, 1),
  };
};

const delayAfter = (failure: Omit<RetryInfo, "delayMs">, options: RetryOptions): number => {
  const { minDelayMs, maxDelayMs, jitter } = resolveRetryConfig(DEFAULTS, options);
  const { delayMs, random = Math.random } = options;
  const asked = asFiniteNumber(options.retryAfterMs?.(failure.err));
  const usual = typeof delayMs === "function" ? delayMs(failure) : (delayMs ?? minDelayMs * 2 ** (failure.attempt - 1));
  const cap =
    asked === undefined ? maxDelayMs : Math.max(minDelayMs, delayOr(options.retryAfterMaxDelayMs, maxDelayMs));
  const base = clampNumber(asked ?? usual, minDelayMs, cap);
  // Jitter never brings a retry forward of the time that was asked for.
  const onlyLater = jitter === "full" || (asked !== undefined && asked <= cap);
  const spread = (jitter === "full" ? 1 : jitter) * (onlyLater ? random() : random() * 2 - 1);
  return clampNumber((onlyLater ? Math.ceil : Math.round)(base * (1 + spread)), minDelayMs, cap);
};

/** Rejects with the last failure. */
export const retryAsync = async <T>(
  run: () => Promise<T>,
  attemptsOrOptions: number | RetryOptions = DEFAULTS.attempts,
  initialDelayMs = DEFAULTS.minDelayMs,
): Promise<T> => {
  const options: RetryOptions =
    typeof attemptsOrOptions === "number"
      ? { attempts: attemptsOrOptions, minDelayMs: initialDelayMs, maxDelayMs: MAX_TIMER_TIMEOUT_MS }
      : attemptsOrOptions;
  const maxAttempts = resolveRetryConfig(DEFAULTS, options).attempts;
  for (let attempt = 1; ; attempt++) {
    try {
      return await run();
    } catch (err) {
      if (attempt >= maxAttempts || (options.shouldRetry && !options.shouldRetry(err, attempt))) throw err;
      const failure = { attempt, maxAttempts, err, label: options.label };
      const delayMs = delayAfter(failure, options);
      await options.onRetry?.({ ...failure, delayMs });
      if (delayMs > 0) await (options.sleep ?? sleepWithAbort)(delayMs);
    }
  }
};
