/** Trying a provider's operation again, where that cannot bill the user twice. */
import { asRecord } from "../../coerce/records.js";
import { coerceErrorMessage, collectErrorGraphCandidates, extractErrorCode } from "../../errors/inspect.js";
import { classifyTransientNetworkErrorCode } from "../../network/transient-errors.js";
import { retryAsync } from "../../timing/retry.js";
import { sleepWithAbort } from "../../timing/wait.js";

export type RetryStage = "read" | "poll" | "download" | "create";

interface Failure {
  error: unknown;
  message: string;
  provider: string;
  apiKeyIndex: number;
  attemptNumber: number;
  stage: RetryStage;
}

interface RetryOptions {
  /** The first counts too. */
  attempts: number;
  baseDelayMs?: number;
  maxDelayMs?: number;
  signal?: AbortSignal;
  shouldRetry?(failure: Failure): boolean;
  sleep?(ms: number, signal?: AbortSignal): Promise<void>;
}

export type RetryConfig = boolean | RetryOptions;

export const isTransientStatus = (status: unknown): boolean => [429, 500, 502, 503, 504].includes(Number(status));

const isTransient = ({ error, message }: Failure): boolean => {
  const { status = asRecord(error).statusCode ?? /\b[45]\d\d\b/.exec(message)?.[0] } = asRecord(error);
  if (status !== undefined) return isTransientStatus(status);
  return collectErrorGraphCandidates(error, ({ cause }) => [cause]).some(
    (one) =>
      classifyTransientNetworkErrorCode(extractErrorCode(one)) !== undefined ||
      asRecord(one).name === "TimeoutError" ||
      /\btimed out\b|\btimeout\b/i.test(coerceErrorMessage(one)),
  );
};

/** Every stage but `create` is retried, unless the caller chooses. */
export const providerOperationRetryConfig = (stage: RetryStage, config?: RetryConfig): RetryConfig | undefined =>
  config ?? (stage === "create" ? undefined : true);

export const executeProviderOperationWithRetry = async <Result>(params: {
  provider: string;
  stage: RetryStage;
  operation(): Promise<Result>;
  retry?: RetryConfig;
  signal?: AbortSignal;
}): Promise<Result> => {
  const { provider, stage } = params;
  const config = providerOperationRetryConfig(stage, params.retry);
  const options: RetryOptions = typeof config === "object" ? config : { attempts: config ? 2 : 1 };
  const { shouldRetry = isTransient, sleep = sleepWithAbort, signal = params.signal } = options;
  const attempt = (): Promise<Result> => {
    signal?.throwIfAborted();
    return params.operation();
  };
  return retryAsync(attempt, {
    attempts: options.attempts,
    minDelayMs: options.baseDelayMs ?? 250,
    maxDelayMs: options.maxDelayMs ?? 1000,
    sleep: (ms) => sleep(ms, signal),
    shouldRetry: (error, attemptNumber) =>
      !signal?.aborted &&
      shouldRetry({ error, message: coerceErrorMessage(error), provider, apiKeyIndex: 0, attemptNumber, stage }),
  });
};
