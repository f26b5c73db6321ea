/** The gateway's limit on failed sign-ins, for a plugin that checks credentials of its own. */
import {
  goodStanding,
  type LockoutRules,
  makeLockouts,
  type Standing,
  WINDOW_MS,
} from "../../../../domain/gateway/lockouts.js";
import { pruneMapToMaxSize } from "../../collection-runtime.js";
import { resolveIntegerOption } from "../coerce/bounds.js";
import { isLoopbackAddress, normalizeAddress } from "../network/client-address.js";
import { resolveTimerTimeoutMs } from "../timing/delays.js";
import { sleep } from "../timing/wait.js";

type Rules = LockoutRules & { readonly exemptLoopback?: boolean };

export interface RateLimitConfig extends Rules {
  /** 0 turns pruning off. */
  readonly pruneIntervalMs?: number;
  readonly maxEntries?: number;
}

/** Each `scope` is counted apart. */
export interface AuthRateLimiter {
  check(ip: string | undefined, scope?: string): Standing;
  recordFailure(ip: string | undefined, scope?: string): void;
  /** An exempt loopback caller is never locked out, so its failures are slowed down instead. */
  recordFailureAndDelay(ip: string | undefined, scope?: string): Promise<void>;
  reset(ip: string | undefined, scope?: string): void;
  size(): number;
  prune(): void;
  dispose(): void;
}

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 5000;

const sourceOf = (ip: string | undefined, scope = ""): string =>
  `${scope.trim() || "default"} ${normalizeAddress(ip) ?? (ip?.trim() || "unknown")}`;

export const createAuthRateLimiter = (
  config: RateLimitConfig = {},
): AuthRateLimiter & { updateConfig(rules?: Rules): void } => {
  const maxEntries = resolveIntegerOption(config.maxEntries, 10_000, { min: 1 });
  const pruneEveryMs = resolveTimerTimeoutMs(config.pruneIntervalMs, 60_000, 0);
  let rules: Rules = config;
  let lockouts = makeLockouts(maxEntries);
  const exemptFailures = new Map<string, { count: number; at: number }>();
  let prunedAt = Date.now();
  const isExempt = (ip: string | undefined): boolean =>
    rules.exemptLoopback !== false && isLoopbackAddress(normalizeAddress(ip));
  const prune = (): void => {
    prunedAt = Date.now();
    lockouts.prune(prunedAt, rules);
  };
  // Pruning here needs no timer, which would outlive a plugin that forgets to dispose.
  const recordFailure = (ip: string | undefined, scope?: string): void => {
    if (pruneEveryMs > 0 && Date.now() - prunedAt >= pruneEveryMs) prune();
    if (!isExempt(ip)) lockouts.fail(sourceOf(ip, scope), Date.now(), rules);
  };
  return {
    prune,
    recordFailure,
    check: (ip, scope) => (isExempt(ip) ? goodStanding(rules) : lockouts.check(sourceOf(ip, scope), Date.now(), rules)),
    recordFailureAndDelay: async (ip, scope) => {
      if (!isExempt(ip)) return recordFailure(ip, scope);
      const source = sourceOf(ip, scope);
      const last = exemptFailures.get(source);
      const count = last && Date.now() - last.at < (rules.windowMs ?? WINDOW_MS) ? last.count : 0;
      pruneMapToMaxSize(exemptFailures.set(source, { count: count + 1, at: Date.now() }), maxEntries);
      await sleep(Math.min(FIRST_DELAY_MS * 2 ** count, LONGEST_DELAY_MS));
    },
    reset: (ip, scope) => {
      lockouts.forget(sourceOf(ip, scope));
      exemptFailures.delete(sourceOf(ip, scope));
    },
    size: () => lockouts.size() + exemptFailures.size,
    dispose: () => {
      lockouts = makeLockouts(maxEntries);
      exemptFailures.clear();
    },
    updateConfig: (next = {}) => {
      rules = next;
    },
  };
};
