export const MAX_RESTARTS = 10;

const FIRST_DELAY_MS = 5_000;
const LONGEST_DELAY_MS = 5 * 60_000;
const JITTER = 0.1;

/** An account that has run for this long was well, so the ends before it no longer count. */
const STABLE_MS = 5 * 60_000;

export interface Restart {
  /** From 1. */
  readonly attempt: number;
  readonly delayMs: number;
}

/** What follows when an account ends by itself. Nothing once it has had its attempts. `chance` is from 0 up to 1. */
export const nextRestart = (attemptsSoFar: number, ranMs: number, chance: number): Restart | undefined => {
  const attempt = (ranMs >= STABLE_MS ? 0 : attemptsSoFar) + 1;
  const delayMs = Math.round(FIRST_DELAY_MS * 2 ** (attempt - 1) * (1 + JITTER * chance));
  return attempt > MAX_RESTARTS ? undefined : { attempt, delayMs: Math.min(delayMs, LONGEST_DELAY_MS) };
};
