import { copyData } from "../../../../domain/data.js";
import { requireHost } from "../require-host.js";

export interface CacheEntry<T> {
  value: T;
  expiresAt: number;
  insertedAt: number;
}

type Cache<T> = Map<string, CacheEntry<T>>;
type Payload = Record<string, unknown>;

const MAX_ENTRIES = 100;

/** Case is kept: it matters in URLs, and to some engines. */
export const normalizeCacheKey = (value: string): string => value.trim();

export const buildSearchCacheKey = (parts: Array<string | number | boolean | undefined>): string =>
  normalizeCacheKey(parts.map((part) => (part === undefined ? "default" : String(part))).join(":"));

/** `ttlMs` bounds the entry's age for this read, and never extends its life. */
export const readCache = <T>(
  cache: Cache<T>,
  key: string,
  ttlMs = Number.POSITIVE_INFINITY,
): { value: T; cached: boolean } | null => {
  const entry = cache.get(key);
  if (!entry || ttlMs <= 0) return null;
  const now = Date.now();
  if (now < entry.expiresAt) return now - entry.insertedAt < ttlMs ? { value: entry.value, cached: true } : null;
  cache.delete(key);
  return null;
};

/** A full cache forgets what was written longest ago. */
export const writeCache = <T>(cache: Cache<T>, key: string, value: T, ttlMs: number): void => {
  if (!(ttlMs > 0)) return;
  cache.delete(key);
  for (const oldest of cache.keys()) {
    if (cache.size < MAX_ENTRIES) break;
    cache.delete(oldest);
  }
  const now = Date.now();
  cache.set(key, { value, expiresAt: now + ttlMs, insertedAt: now });
};

/** A string, since each plugin has its own copy of this module. */
const STORE = "web-search-cache";

const searchCache = (symbol: string): Cache<Payload> => {
  const { stores } = requireHost(symbol);
  if (!stores.has(STORE)) stores.set(STORE, new Map());
  return stores.get(STORE) as Cache<Payload>;
};

// Payloads are copied in and out, so that a caller who edits a result does not edit the next one.
export const readCachedSearchPayload = (cacheKey: string, ttlMs?: number): Payload | undefined => {
  const hit = readCache(searchCache("readCachedSearchPayload"), cacheKey, ttlMs);
  return hit ? { ...copyData(hit.value), cached: true } : undefined;
};

export const writeCachedSearchPayload = (cacheKey: string, payload: Payload, ttlMs: number): void =>
  writeCache(searchCache("writeCachedSearchPayload"), cacheKey, copyData(payload), ttlMs);
