/** Counting by key, in bounded memory. When there are too many keys, the one used longest ago is forgotten. */
import { pruneMapToMaxSize } from "../../collection-runtime.js";
import { resolveIntegerOption, resolveNonNegativeIntegerOption } from "../coerce/bounds.js";

export const WEBHOOK_RATE_LIMIT_DEFAULTS = Object.freeze({ windowMs: 60_000, maxRequests: 120, maxTrackedKeys: 4096 });

export const WEBHOOK_IN_FLIGHT_DEFAULTS = Object.freeze({ maxInFlightPerKey: 8, maxTrackedKeys: 4096 });

export const WEBHOOK_ANOMALY_COUNTER_DEFAULTS = Object.freeze({
  maxTrackedKeys: 4096,
  ttlMs: 21_600_000,
  logEvery: 25,
});

export const WEBHOOK_ANOMALY_STATUS_CODES: readonly number[] = Object.freeze([400, 401, 408, 413, 415, 429]);

interface Bounded {
  size: () => number;
  clear: () => void;
}

export interface BoundedCounter extends Bounded {
  /** The key's new count. An empty key is not counted. */
  increment: (key: string, nowMs?: number) => number;
}

export interface FixedWindowRateLimiter extends Bounded {
  /** Counts a request, and says whether it is over the limit. */
  isRateLimited: (key: string, nowMs?: number) => boolean;
}

export interface WebhookInFlightLimiter extends Bounded {
  tryAcquire: (key: string) => boolean;
  release: (key: string) => void;
}

export interface WebhookAnomalyTracker extends Bounded {
  /** Logs a key's first tracked status, and then a sample. Gives the key's count, or 0 for another status. */
  record: (params: {
    key: string;
    statusCode: number;
    message: (count: number) => string;
    log?: (message: string) => void;
    nowMs?: number;
  }) => number;
}

const atLeastOne = (value: unknown, fallback: number): number => resolveIntegerOption(value, fallback, { min: 1 });

/** A count lasts `lifeMs`: from its first increment, or with `sliding` from its last. */
const makeCounter = (
  { maxTrackedKeys, pruneIntervalMs }: { maxTrackedKeys?: number; pruneIntervalMs?: number },
  lifeMs: number,
  sliding: boolean,
): BoundedCounter => {
  const maxKeys = atLeastOne(maxTrackedKeys, WEBHOOK_RATE_LIMIT_DEFAULTS.maxTrackedKeys);
  const pruneEveryMs = atLeastOne(pruneIntervalMs, lifeMs);
  const counts = new Map<string, { count: number; since: number }>();
  let prunedAt = 0;
  return {
    increment: (key, nowMs = Date.now()) => {
      if (!key) return 0;
      if (nowMs - prunedAt >= pruneEveryMs) {
        for (const [each, { since }] of counts) if (nowMs - since >= lifeMs) counts.delete(each);
        prunedAt = nowMs;
      }
      const earlier = counts.get(key);
      const live = earlier && nowMs - earlier.since < lifeMs ? earlier : { count: 0, since: nowMs };
      counts.delete(key);
      counts.set(key, { count: live.count + 1, since: sliding ? nowMs : live.since });
      pruneMapToMaxSize(counts, maxKeys);
      return live.count + 1;
    },
    size: () => counts.size,
    clear: () => counts.clear(),
  };
};

/** With no `ttlMs`, or 0, counts never expire. */
export const createBoundedCounter = (options: {
  maxTrackedKeys: number;
  ttlMs?: number;
  pruneIntervalMs?: number;
}): BoundedCounter => makeCounter(options, resolveNonNegativeIntegerOption(options.ttlMs, 0) || Infinity, true);

export const createFixedWindowRateLimiter = (options: {
  windowMs: number;
  maxRequests: number;
  maxTrackedKeys: number;
  pruneIntervalMs?: number;
}): FixedWindowRateLimiter => {
  const windowMs = atLeastOne(options.windowMs, WEBHOOK_RATE_LIMIT_DEFAULTS.windowMs);
  const maxRequests = atLeastOne(options.maxRequests, WEBHOOK_RATE_LIMIT_DEFAULTS.maxRequests);
  const { increment, ...bounded } = makeCounter(options, windowMs, false);
  return { ...bounded, isRateLimited: (key, nowMs) => increment(key, nowMs) > maxRequests };
};

export const createWebhookAnomalyTracker = (
  options: { maxTrackedKeys?: number; ttlMs?: number; logEvery?: number; trackedStatusCodes?: readonly number[] } = {},
): WebhookAnomalyTracker => {
  const defaults = WEBHOOK_ANOMALY_COUNTER_DEFAULTS;
  const logEvery = atLeastOne(options.logEvery, defaults.logEvery);
  const tracked = options.trackedStatusCodes ?? WEBHOOK_ANOMALY_STATUS_CODES;
  const { increment, ...bounded } = createBoundedCounter({
    maxTrackedKeys: atLeastOne(options.maxTrackedKeys, defaults.maxTrackedKeys),
    ttlMs: resolveNonNegativeIntegerOption(options.ttlMs, defaults.ttlMs),
  });
  return {
    ...bounded,
    record: ({ key, statusCode, message, log, nowMs }) => {
      if (!tracked.includes(statusCode)) return 0;
      const count = increment(key, nowMs);
      if (count === 1 || count % logEvery === 0) log?.(message(count));
      return count;
    },
  };
};

export const createWebhookInFlightLimiter = (
  options: { maxInFlightPerKey?: number; maxTrackedKeys?: number } = {},
): WebhookInFlightLimiter => {
  const maxPerKey = atLeastOne(options.maxInFlightPerKey, WEBHOOK_IN_FLIGHT_DEFAULTS.maxInFlightPerKey);
  const maxKeys = atLeastOne(options.maxTrackedKeys, WEBHOOK_IN_FLIGHT_DEFAULTS.maxTrackedKeys);
  const active = new Map<string, number>();
  return {
    tryAcquire: (key) => {
      const count = active.get(key) ?? 0;
      if (count >= maxPerKey) return false;
      if (key) pruneMapToMaxSize(active.set(key, count + 1), maxKeys);
      return true;
    },
    release: (key) => {
      const count = active.get(key) ?? 0;
      if (count > 1) active.set(key, count - 1);
      else active.delete(key);
    },
    size: () => active.size,
    clear: () => active.clear(),
  };
};
