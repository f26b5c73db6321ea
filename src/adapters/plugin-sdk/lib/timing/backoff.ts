export interface BackoffPolicy {
  initialMs: number;
  maxMs: number;
  factor: number;
  /** The largest share of the delay that is added at random. */
  jitter: number;
}

/** The delay after the given attempt, counted from 1. */
export const computeBackoff = (policy: BackoffPolicy, attempt: number): number => {
  const base = policy.initialMs * policy.factor ** Math.max(attempt - 1, 0);
  return Math.min(policy.maxMs, Math.round(base * (1 + policy.jitter * Math.random())));
};
