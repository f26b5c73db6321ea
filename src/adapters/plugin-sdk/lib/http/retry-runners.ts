/** Retrying calls to a chat service's API. */
import { getIn } from "../../../../domain/data.js";
import { asFiniteNumber } from "../coerce/numbers.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { type RetryConfig, type RetryOptions, resolveRetryConfig, retryAsync } from "../timing/retry.js";

export type RetryRunner = <T>(run: () => Promise<T>, label?: string) => Promise<T>;

interface RunnerOptions extends Pick<RetryOptions, "shouldRetry" | "retryAfterMs" | "retryAfterMaxDelayMs"> {
  /** Wins over `configRetry`. */
  retry?: RetryConfig;
  configRetry?: RetryConfig;
  /** Logs each retry. */
  verbose?: boolean;
}

export const CHANNEL_API_RETRY_DEFAULTS = { attempts: 3, minDelayMs: 400, maxDelayMs: 30_000, jitter: 0.1 };

const log = createSubsystemLogger("retry");

export const createRateLimitRetryRunner = (
  params: RunnerOptions & { defaults: Required<RetryConfig>; logLabel: string },
): RetryRunner => {
  const { shouldRetry, retryAfterMs, retryAfterMaxDelayMs, logLabel } = params;
  const config = resolveRetryConfig(params.defaults, { ...params.configRetry, ...params.retry });
  const onRetry: RetryOptions["onRetry"] = ({ label = "request", attempt, maxAttempts, delayMs }) =>
    params.verbose && log.warn(`${logLabel} ${label}: try ${attempt} of ${maxAttempts} failed; next in ${delayMs} ms`);
  return (run, label) =>
    retryAsync(run, { ...config, label, shouldRetry, retryAfterMs, retryAfterMaxDelayMs, onRetry });
};

const PASSING_TROUBLE = /\b42[19]\b|timeout|connect|reset|closed|unavailable|temporarily|misdirected request/i;

/** Bot APIs put `parameters.retry_after`, in seconds, on the error or on what it wraps. */
const waitAskedFor = (error: unknown): number | undefined =>
  [[], ["response"], ["error"]]
    .flatMap((path) => asFiniteNumber(getIn(error, [...path, "parameters", "retry_after"])) ?? [])
    .map((seconds) => seconds * 1000)[0];

/** With `strictShouldRetry`, only the caller's test counts: for a send, which must not be made twice. */
export const createChannelApiRetryRunner = (params: RunnerOptions & { strictShouldRetry?: boolean }): RetryRunner =>
  createRateLimitRetryRunner({
    ...params,
    defaults: CHANNEL_API_RETRY_DEFAULTS,
    logLabel: "channel",
    retryAfterMs: params.retryAfterMs ?? waitAskedFor,
    shouldRetry: (error, attempt) =>
      params.shouldRetry?.(error, attempt) ||
      (!(params.shouldRetry && params.strictShouldRetry) && PASSING_TROUBLE.test(formatErrorMessage(error))),
  });

/** Takes both of the header's forms: whole seconds, and an HTTP date. */
export const parseRetryAfterHeaderSeconds = (value?: string | null, now = Date.now()): number | undefined => {
  const text = value?.trim() ?? "";
  if (/^\d+$/.test(text)) return Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
  const at = /^[A-Z][a-z]+,? .*\d\d:\d\d:\d\d/.test(text) ? Date.parse(text.replace(/(?: GMT)?$/, " GMT")) : Number.NaN;
  return Number.isNaN(at) ? undefined : Math.max(0, (at - now) / 1000);
};
