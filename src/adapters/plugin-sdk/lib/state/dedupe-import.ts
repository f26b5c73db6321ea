/** Older plugins kept what they had seen in a JSON file of keys and times. */
import { readFile, rm } from "node:fs/promises";
import { asFiniteNumber, asPositiveFiniteNumber } from "../coerce/numbers.js";
import { asNonArrayRecord, asRecord } from "../coerce/records.js";
import { requireHost } from "../require-host.js";
import {
  entryKey,
  openDedupeStore,
  type PersistentDedupeEntry,
  type PersistentDedupeOptions,
} from "./persistent-dedupe.js";

export interface PersistentDedupeLegacyJsonImportEntry {
  key: string;
  value: PersistentDedupeEntry;
  ttlMs?: number;
}

interface LegacyFile {
  filePath: string;
  ttlMs: number;
  now?: number;
}

export const createPersistentDedupeImportEntry = ({
  key,
  seenAt,
  ttlMs,
}: PersistentDedupeEntry & { ttlMs?: number }): PersistentDedupeLegacyJsonImportEntry => ({
  key: entryKey(key),
  value: { key, seenAt },
  ...(ttlMs !== undefined && { ttlMs }),
});

export const shouldReplacePersistentDedupeEntry = (params: {
  existingValue: unknown;
  incomingValue: unknown;
}): boolean => {
  const [existing, incoming] = [params.existingValue, params.incomingValue].map((value) =>
    asFiniteNumber(asRecord(value).seenAt),
  );
  return incoming !== undefined && incoming > (existing ?? 0);
};

const fieldsOf = (text: string): Record<string, unknown> => {
  try {
    return asNonArrayRecord(JSON.parse(text));
  } catch {
    return {};
  }
};

const survey = async ({ filePath, ttlMs, now = Date.now() }: LegacyFile) => {
  const all = Object.entries(fieldsOf(await readFile(filePath, "utf8")));
  const valid = all.flatMap(([key, value]) => (asPositiveFiniteNumber(value) ? [{ key, seenAt: Number(value) }] : []));
  const entries = valid
    .map((entry) => ({ ...entry, ttlMs: ttlMs > 0 ? Math.ceil(ttlMs - (now - entry.seenAt)) : undefined }))
    .filter((entry) => (entry.ttlMs ?? 1) > 0)
    .map(createPersistentDedupeImportEntry);
  return { entries, skippedExpired: valid.length - entries.length, skippedInvalid: all.length - valid.length };
};

export const listPersistentDedupeLegacyJsonFileEntries = async (
  file: LegacyFile,
): Promise<PersistentDedupeLegacyJsonImportEntry[]> => (await survey(file)).entries;

/** The file is removed only once all of it is stored. */
export const migratePersistentDedupeLegacyJsonFile = async (
  options: PersistentDedupeOptions & LegacyFile & { namespace: string; removeFile?: boolean },
): Promise<{
  imported: number;
  skippedExpired: number;
  skippedInvalid: number;
  skippedExisting: number;
  removed: boolean;
}> => {
  const { pluginId } = requireHost("migratePersistentDedupeLegacyJsonFile");
  const store = openDedupeStore({ ...options, pluginId }, options.namespace);
  const { entries, ...skipped } = await survey(options);
  let imported = 0;
  for (const { key, value, ...lifetime } of entries) {
    const ifNewer = (existingValue: unknown) =>
      shouldReplacePersistentDedupeEntry({ existingValue, incomingValue: value }) ? value : undefined;
    if (await store?.update(key, ifNewer, lifetime)) imported++;
  }
  const removed = options.removeFile !== false;
  if (removed) await rm(options.filePath, { force: true });
  return { imported, ...skipped, skippedExisting: entries.length - imported, removed };
};
