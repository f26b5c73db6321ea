/** The limit on failed sign-ins: too many within a window lock their source out for a while. */

export interface LockoutRules {
  readonly maxAttempts?: number;
  readonly windowMs?: number;
  readonly lockoutMs?: number;
}

export interface Standing {
  readonly allowed: boolean;
  /** The failures that it would take to be locked out. */
  readonly remaining: number;
  readonly retryAfterMs: number;
}

/** Rules are given with each call, so that they can change while failures and lockouts stand. */
interface Lockouts {
  check(source: string, now: number, rules?: LockoutRules): Standing;
  fail(source: string, now: number, rules?: LockoutRules): void;
  forget(source: string): void;
  prune(now: number, rules?: LockoutRules): void;
  size(): number;
}

const MAX_ATTEMPTS = 10;
export const WINDOW_MS = 60_000;
const LOCKOUT_MS = 300_000;

/** Of a source that is not locked out. */
export const goodStanding = (rules: LockoutRules | undefined, failures = 0): Standing => ({
  allowed: true,
  remaining: Math.max(1, (rules?.maxAttempts ?? MAX_ATTEMPTS) - failures),
  retryAfterMs: 0,
});

/**
 * Remembers at most `maxSources`. To make room it forgets the source that failed longest ago, and never one that is
 * locked out. When all are locked out, no newcomer could be counted, so newcomers are refused until there is room.
 */
export const makeLockouts = (maxSources = 10_000): Lockouts => {
  const failures = new Map<string, ReadonlyArray<number>>();
  const lockedUntil = new Map<string, number>();
  let fullUntil = 0;

  const size = (): number => failures.size + lockedUntil.size;
  const recent = (source: string, now: number, rules?: LockoutRules): ReadonlyArray<number> =>
    failures.get(source)?.filter((at) => now - at < (rules?.windowMs ?? WINDOW_MS)) ?? [];
  const waitFor = (source: string, now: number): number =>
    Math.max(0, (lockedUntil.get(source) ?? (size() >= maxSources ? fullUntil : 0)) - now);
  const forget = (source: string): void => {
    failures.delete(source);
    lockedUntil.delete(source);
  };
  const releaseExpired = (now: number): void => {
    for (const [source, until] of lockedUntil) if (until <= now) lockedUntil.delete(source);
  };
  const makeRoom = (now: number): boolean => {
    if (size() >= maxSources) releaseExpired(now);
    if (size() < maxSources) return true;
    for (const oldest of failures.keys()) return failures.delete(oldest);
    fullUntil = [...lockedUntil.values()].reduce((a, b) => Math.min(a, b));
    return false;
  };

  return {
    size,
    forget,
    check: (source, now, rules) => {
      const retryAfterMs = waitFor(source, now);
      if (retryAfterMs > 0) return { allowed: false, remaining: 0, retryAfterMs };
      return goodStanding(rules, recent(source, now, rules).length);
    },
    fail: (source, now, rules) => {
      if (waitFor(source, now) > 0) return;
      const times = [...recent(source, now, rules), now];
      forget(source);
      if (!makeRoom(now)) return;
      if (times.length < (rules?.maxAttempts ?? MAX_ATTEMPTS)) failures.set(source, times);
      else lockedUntil.set(source, now + (rules?.lockoutMs ?? LOCKOUT_MS));
    },
    prune: (now, rules) => {
      releaseExpired(now);
      for (const source of failures.keys()) if (recent(source, now, rules).length === 0) failures.delete(source);
    },
  };
};
