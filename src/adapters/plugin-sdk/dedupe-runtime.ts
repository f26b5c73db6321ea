import { pruneMapToMaxSize } from "./collection-runtime.js";
import { resolveNonNegativeIntegerOption } from "./lib/coerce/bounds.js";
import { resolveGlobalSingleton } from "./lib/state/shared.js";

type Key = string | null | undefined;

export interface DedupeCacheOptions {
  /** With 0, keys never expire. */
  ttlMs: number;
  maxSize: number;
}

export interface DedupeCache {
  /** Whether the key was seen lately. Either way it has been seen now. */
  check(key: Key, now?: number, ownerToken?: object): boolean;
  /** The same answer, without counting as a sighting. */
  peek(key: Key, now?: number): boolean;
  /** With a token, forgets the key only if that token recorded it. */
  delete(key: Key, ownerToken?: object): void;
  clear(): void;
  size(): number;
}

/** Remembers recent keys. When it is full, the one seen longest ago goes. */
export const createDedupeCache = (options: DedupeCacheOptions): DedupeCache => {
  const ttlMs = resolveNonNegativeIntegerOption(options.ttlMs, 0) || Infinity;
  const maxSize = resolveNonNegativeIntegerOption(options.maxSize, 0);
  /** In order of last sighting, so that expired keys are at the front. */
  const seen = new Map<Key, { at: number; owner?: object }>();

  const peek = (key: Key, now: number = Date.now()): boolean => {
    const entry = seen.get(key);
    if (entry && now - entry.at >= ttlMs) seen.delete(key);
    return seen.has(key);
  };

  return {
    peek,
    check(key, now = Date.now(), ownerToken) {
      if (!key) return false;
      const isRepeat = peek(key, now);
      const owner = isRepeat ? seen.get(key)?.owner : ownerToken;
      seen.delete(key);
      seen.set(key, { at: now, owner });
      for (const oldest of seen.keys()) if (peek(oldest, now)) break;
      pruneMapToMaxSize(seen, maxSize);
      return isRepeat;
    },
    delete(key, ownerToken) {
      if (!ownerToken || seen.get(key)?.owner === ownerToken) seen.delete(key);
    },
    clear: () => seen.clear(),
    size: () => seen.size,
  };
};

/** One cache for each key and host. */
export const resolveGlobalDedupeCache = (key: symbol, options: DedupeCacheOptions): DedupeCache =>
  resolveGlobalSingleton(key, () => createDedupeCache(options));
