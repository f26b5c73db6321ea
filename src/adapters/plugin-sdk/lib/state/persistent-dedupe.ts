/** Keys that were seen lately, in the plugin's state store, so that a restart or another replica knows them too. */
import { createHash } from "node:crypto";
import type { KeyedStore } from "../../../../domain/contract/state.js";
import { resolveIntegerOption, resolveNonNegativeIntegerOption } from "../coerce/bounds.js";
import { formatErrorMessage } from "../errors/format.js";
import type { FileLockOptions } from "../files/lock.js";
import { findHost } from "../host.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { createDedupeCache } from "./dedupe-cache.js";

export interface PersistentDedupeEntry {
  key: string;
  seenAt: number;
}

export interface PersistentDedupeCheckOptions {
  /** "global" by default. */
  namespace?: string;
  now?: number;
  onDiskError?: (error: unknown) => void;
}

/** With neither `pluginId` nor `resolveFilePath`, nothing is stored. */
export interface PersistentDedupeOptions {
  /** With 0, a key stays until newer ones push it out. */
  ttlMs: number;
  memoryMaxSize: number;
  onDiskError?: (error: unknown) => void;
  /** The store is always the calling plugin's own, in its host's state: `env` does not move it. */
  pluginId?: string;
  env?: Record<string, string | undefined>;
  namespacePrefix?: string;
  stateMaxEntries?: number;
  /** @deprecated The path only names the store. No file is written or locked. */
  resolveFilePath?: (namespace: string) => string;
  fileMaxEntries?: number;
  lockOptions?: Partial<FileLockOptions>;
}

export interface PersistentDedupe {
  /** True for the one caller that is the first with this key. */
  checkAndRecord(key: string, options?: PersistentDedupeCheckOptions): Promise<boolean>;
  hasRecent(key: string, options?: PersistentDedupeCheckOptions): Promise<boolean>;
  forget(key: string, options?: PersistentDedupeCheckOptions): Promise<boolean>;
  /** Brings a namespace's keys into memory, and counts them. */
  warmup(namespace?: string, onError?: (error: unknown) => void): Promise<number>;
  clearMemory(): void;
  memorySize(): number;
}

type Store = KeyedStore<PersistentDedupeEntry>;

const log = createSubsystemLogger("dedupe");

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

const namespaceOr = (namespace?: string): string => namespace?.trim() || "global";

export const entryKey = (key: string): string => `k.${digest(key)}`;

export const scopedKey = (key: string, namespace?: string): string =>
  JSON.stringify([namespaceOr(namespace), key.trim()]);

export const resolvePersistentDedupePluginStateNamespace = (options: {
  namespace: string;
  namespacePrefix?: string;
}): string => {
  const plain = (options.namespacePrefix ?? "")
    .trim()
    .toLowerCase()
    .replace(/[^\w.-]+/g, "-");
  const prefix = plain.replace(/^[._-]+|(?<![._-])[._-]+$/g, "").slice(0, 48) || "persistent-dedupe";
  return `${prefix}.${digest(namespaceOr(options.namespace))}`;
};

/** Absent outside a host, and where the options ask for no store. */
export const openDedupeStore = (options: PersistentDedupeOptions, name?: string): Store | undefined => {
  if (options.pluginId === undefined && !options.resolveFilePath) return undefined;
  const namespace = options.resolveFilePath?.(namespaceOr(name)) ?? namespaceOr(name);
  return findHost()?.runtime.state.openKeyedStore({
    namespace: resolvePersistentDedupePluginStateNamespace({ namespace, namespacePrefix: options.namespacePrefix }),
    maxEntries: resolveIntegerOption(options.stateMaxEntries ?? options.fileMaxEntries, 1000, { min: 1 }),
  });
};

/** A store that fails is reported, and the memory decides alone: a message is better handled twice than lost. */
export const createPersistentDedupe = (options: PersistentDedupeOptions): PersistentDedupe => {
  const ttlMs = resolveNonNegativeIntegerOption(options.ttlMs, 0);
  const memory = createDedupeCache({ ttlMs, maxSize: options.memoryMaxSize });
  const recording = new Set<string>();

  const isRecent = (entry: PersistentDedupeEntry | undefined, now: number): entry is PersistentDedupeEntry =>
    entry !== undefined && (ttlMs === 0 || now - entry.seenAt < ttlMs);

  const withStore = async <A>(call: PersistentDedupeCheckOptions, use: (store: Store) => Promise<A>) => {
    try {
      const store = openDedupeStore(options, call.namespace);
      return store && (await use(store));
    } catch (error) {
      const report = call.onDiskError ?? options.onDiskError;
      if (report) report(error);
      else log.warn(`The store of seen messages failed, so a restart may repeat one: ${formatErrorMessage(error)}`);
      return undefined;
    }
  };

  return {
    async checkAndRecord(given, call = {}) {
      const { now = Date.now() } = call;
      const [key, scoped] = [given.trim(), scopedKey(given, call.namespace)];
      if (key === "") return true;
      if (memory.peek(scoped, now) || recording.has(scoped)) return false;
      recording.add(scoped);
      try {
        let earlier: PersistentDedupeEntry | undefined;
        const unlessSeen = (entry: PersistentDedupeEntry | undefined) => {
          earlier = isRecent(entry, now) ? entry : undefined;
          return earlier ? undefined : { key, seenAt: now };
        };
        await withStore(call, (store) => store.update(entryKey(key), unlessSeen, ttlMs > 0 ? { ttlMs } : {}));
        memory.check(scoped, earlier?.seenAt ?? now);
        return !earlier;
      } finally {
        recording.delete(scoped);
      }
    },
    async hasRecent(key, call = {}) {
      const { now = Date.now() } = call;
      if (key.trim() === "") return false;
      if (memory.peek(scopedKey(key, call.namespace), now)) return true;
      return isRecent(await withStore(call, (store) => store.lookup(entryKey(key.trim()))), now);
    },
    async forget(key, call = {}) {
      if (key.trim() === "") return false;
      memory.delete(scopedKey(key, call.namespace));
      const persists = options.pluginId !== undefined || options.resolveFilePath !== undefined;
      return (await withStore(call, (store) => store.delete(entryKey(key.trim())))) ?? !persists;
    },
    async warmup(namespace, onDiskError) {
      const entries = (await withStore({ namespace, onDiskError }, (store) => store.entries())) ?? [];
      const recent = entries.filter(({ value }) => isRecent(value, Date.now()));
      for (const { value } of recent) memory.check(scopedKey(value.key, namespace), value.seenAt);
      return recent.length;
    },
    clearMemory: memory.clear,
    memorySize: memory.size,
  };
};
