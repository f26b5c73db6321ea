import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { getIn } from "../../../../domain/data.js";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import { requireHost } from "../require-host.js";
import { getMediaDir } from "./roots.js";

const HOUR_MS = 3_600_000;
const DEFAULT_TTL_HOURS = 7 * 24;
const LAST_PRUNED = Symbol.for("chela.media.pruned");

/** The end of a name that the store gave. A plugin may keep files of its own beside these. */
export const STORED_NAME = /(?:^|---)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(\.[^.]*)?$/i;

/** Follows no link. What cannot be removed now is tried again next time. */
const removeOlder = async (dir: string, cutoff: number): Promise<void> => {
  for (const entry of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) await removeOlder(path, cutoff);
    else if (STORED_NAME.test(entry.name)) {
      await lstat(path)
        .then(({ mtimeMs }) => (mtimeMs < cutoff ? rm(path) : undefined))
        .catch(() => {});
    }
  }
};

/** Saving is what fills the store, so saving calls this. It does its work once an hour at most. */
export const pruneIfDue = async (): Promise<void> => {
  const { stores, runtime } = requireHost("saveMediaBuffer");
  const now = Date.now();
  if (now - Number(stores.get(LAST_PRUNED) ?? 0) < HOUR_MS) return;
  stores.set(LAST_PRUNED, now);
  const hours = asPositiveFiniteNumber(getIn(runtime.config.current(), ["attachments", "ttlHours"]));
  await removeOlder(getMediaDir(), now - (hours ?? DEFAULT_TTL_HOURS) * HOUR_MS);
};
