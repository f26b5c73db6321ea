import type { ChannelIngressQueueRecord } from "../../../../domain/contract/ingress-queue.js";
import { computeBackoff } from "../timing/backoff.js";
import { sleepWithAbort } from "../timing/wait.js";

export const DEFAULT_INGRESS_RETRY_MAX_ATTEMPTS = 8;
export const DEFAULT_INGRESS_RETRY_DEAD_LETTER_MIN_AGE_MS = 24 * 60 * 60_000;

export interface IngressRetryPolicy {
  maxAttempts?: number;
  deadLetterMinAgeMs?: number;
  baseMs?: number;
  maxMs?: number;
}

export const isDue = (event: ChannelIngressQueueRecord, now: number, policy: IngressRetryPolicy = {}): boolean => {
  if (event.lastError === undefined || event.lastAttemptAt === undefined) return true;
  const backoff = { initialMs: policy.baseMs ?? 1000, maxMs: policy.maxMs ?? 180_000, factor: 2, jitter: 0 };
  return now >= event.lastAttemptAt + computeBackoff(backoff, event.attempts);
};

/** Of an event whose attempt has just failed. Its age counts too, so that an outage does not use up its attempts. */
export const isExhausted = (event: ChannelIngressQueueRecord, now: number, policy: IngressRetryPolicy = {}): boolean =>
  event.attempts + 1 >= (policy.maxAttempts ?? DEFAULT_INGRESS_RETRY_MAX_ATTEMPTS) &&
  now - event.receivedAt >= (policy.deadLetterMinAgeMs ?? DEFAULT_INGRESS_RETRY_DEAD_LETTER_MIN_AGE_MS);

/** Tries a write to the queue after each delay, and rejects with its last failure. */
export const persist = async <A>(write: () => Promise<A>, delaysMs: readonly number[] = [0, 100, 300]): Promise<A> => {
  const [delayMs = 0, ...later] = delaysMs;
  await sleepWithAbort(delayMs);
  try {
    return await write();
  } catch (error) {
    if (later.length === 0) throw error;
    return persist(write, later);
  }
};
