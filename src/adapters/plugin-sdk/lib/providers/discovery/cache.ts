import { createHash } from "node:crypto";
import { findHost } from "../../host.js";

interface Entry {
  value: Promise<unknown>;
  expiresAt: number;
}

const STORE = "providers.live-catalogs";

/** Outside a host there is no owner for a cache, so nothing is kept. */
const entriesOfHost = (): Map<string, Entry> => {
  const stores = findHost()?.stores;
  const entries = (stores?.get(STORE) as Map<string, Entry> | undefined) ?? new Map<string, Entry>();
  stores?.set(STORE, entries);
  return entries;
};

/** Shares one load between callers, and keeps its result for `ttlMs` from when it ends. A failure is not kept. */
export const getCachedLiveCatalogValue = async <Value>(params: {
  /** JSON values that tell one load from another. They may include secrets: only a hash is kept. */
  keyParts: readonly unknown[];
  load(): Promise<Value>;
  shouldCache?(value: Value): boolean;
  ttlMs?: number;
  now?(): number;
}): Promise<Value> => {
  const { ttlMs = 30_000, now = Date.now } = params;
  if (ttlMs <= 0) return params.load();
  const entries = entriesOfHost();
  for (const [key, entry] of entries) if (entry.expiresAt <= now()) entries.delete(key);

  const key = createHash("sha256").update(JSON.stringify(params.keyParts)).digest("hex");
  const known = entries.get(key);
  if (known) return known.value as Promise<Value>;

  // A pending load expires too, so that one that stalls is replaced.
  const entry = { value: params.load(), expiresAt: now() + ttlMs };
  entries.set(key, entry);
  let keep = false;
  try {
    const value = await entry.value;
    keep = params.shouldCache?.(value) ?? true;
    return value;
  } finally {
    entry.expiresAt = keep ? now() + ttlMs : Number.NEGATIVE_INFINITY;
  }
};

export const clearLiveCatalogCacheForTests = (): void => entriesOfHost().clear();
