import type { BoundedStoreOptions, KeyedStore } from "../../../../domain/contract/state.js";
import { getIn } from "../../../../domain/data.js";
import { pruneMapToMaxSize } from "../../collection-runtime.js";
import { resolveNonNegativeIntegerOption } from "../coerce/bounds.js";
import { resolveGlobalSingleton } from "./shared.js";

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

type PresenceStore<Value> = Pick<KeyedStore<Value>, "register" | "lookup">;

export interface PersistentDedupeCache<Value> {
  /** Asks only the memory. */
  peek(key: string): boolean;
  lookup(key: string): Promise<boolean>;
  /** Never rejects. */
  register(key: string, record: Value, options?: { at?: number }): Promise<void>;
  /** Empties the memory, and gives a store that failed another chance. */
  clearForTest(): void;
}

const PASSING: ReadonlyArray<unknown> = [
  "storage_unavailable",
  "storage_outcome_unknown",
  "storage_locked",
  "storage_full",
];

/** A host's cache with a store behind it. After a failure that waiting cannot mend, it goes on in memory alone. */
export const createPersistentDedupeCache = <Value>(
  params: DedupeCacheOptions & {
    globalKey: symbol;
    persistent: {
      namespace: string;
      maxEntries: number;
      openStore: (options: BoundedStoreOptions) => PresenceStore<Value> | undefined;
      logError?: (error: unknown) => void;
      readTimestamp?: (record: Value) => number | undefined;
    };
  },
): PersistentDedupeCache<Value> => {
  const { namespace, maxEntries, openStore, logError, readTimestamp } = params.persistent;
  const memory = (): DedupeCache => resolveGlobalDedupeCache(params.globalKey, params);
  const backingKey = Symbol(namespace);
  const backing = () =>
    resolveGlobalSingleton<{ store?: PresenceStore<Value>; failed?: boolean }>(backingKey, () => ({}));

  const withStore = async <A>(use: (store: PresenceStore<Value>) => Promise<A>): Promise<A | undefined> => {
    const state = backing();
    if (state.failed) return undefined;
    try {
      state.store ??= openStore({ namespace, maxEntries, defaultTtlMs: params.ttlMs || undefined });
      return state.store && (await use(state.store));
    } catch (error) {
      state.failed ||= !PASSING.includes(getIn(error, ["cause", "code"]));
      logError?.(error);
      return undefined;
    }
  };

  return {
    peek: (key) => memory().peek(key),
    async lookup(key) {
      if (memory().peek(key)) return true;
      const record = await withStore((store) => store.lookup(key));
      if (record !== undefined) memory().check(key, readTimestamp?.(record));
      return record !== undefined;
    },
    async register(key, record, options) {
      memory().check(key, options?.at);
      await withStore((store) => store.register(key, record));
    },
    clearForTest() {
      memory().clear();
      Object.assign(backing(), { store: undefined, failed: false });
    },
  };
};
