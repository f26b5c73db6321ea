import { randomUUID } from "node:crypto";
import { lstatSync } from "node:fs";
import { link, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import * as Either from "effect/Either";
import type { Connection } from "../sqlite/driver.js";
import { createPrivately } from "../sqlite/driver.js";
import { explain, isLocked } from "../sqlite/failures.js";
import { libsql } from "../sqlite/libsql.js";
import { applyWrite } from "../sqlite/records.js";
import { StoreFile } from "../sqlite/store-file.js";
import { syncFolder } from "./export-file.js";
import { noStore, storeInUse, storeNotEmpty, type WholeStore } from "./store.js";

type Row = [space: string, key: string, value: string, rank: number, expiresAtMs: number | null];

const LIVE = "(expires_at IS NULL OR expires_at > ?)";

/** One row at a time, since one may weigh 100 MiB. Names come as JSON, since libsql cuts a text at its first NUL. */
const rowFrom = (comparison: ">=" | ">"): string =>
  `SELECT json_quote(space), json_quote(key), value, rank, expires_at FROM records INDEXED BY records_by_key
   WHERE (space, key) ${comparison} (?, ?) AND ${LIVE} ORDER BY space, key LIMIT 1`;
const [FIRST_ROW, NEXT_ROW] = [rowFrom(">="), rowFrom(">")];

/** Whoever has the file open holds a shared lock on it, even when idle. So this finds them all, and keeps new ones out. */
const beginAlone = (connection: Connection, path: string): void => {
  connection.waitForLocks(0);
  try {
    connection.exec("PRAGMA store.synchronous = FULL; PRAGMA store.locking_mode = EXCLUSIVE; BEGIN IMMEDIATE");
  } catch (error) {
    throw isLocked(error) ? storeInUse(path) : error;
  }
};

const isTaken = (path: string): boolean => Either.isRight(Either.try(() => lstatSync(path)));

/** `target` is the store at `path`, or its draft. */
const fill = async (
  path: string,
  target: string,
  ...[entries, replace, now]: Parameters<WholeStore["restore"]>
): Promise<number> => {
  const file = new StoreFile(target, libsql);
  try {
    createPrivately(target);
    const connection = file.read((open) => open);
    if (!connection) throw new Error("it is a link to nothing");
    beginAlone(connection, path);
    const [replaced = 0] = connection.first<[number]>(`SELECT count(*) FROM records WHERE ${LIVE}`, now) ?? [];
    if (replaced > 0 && !replace) throw storeNotEmpty(path, replaced);
    connection.exec("DELETE FROM records");
    for await (const entry of entries) {
      if (entry.isSecret) file.makePrivate();
      applyWrite(connection, { op: "put", ...entry });
    }
    connection.exec("COMMIT");
    // A draft is moved without its log, and closing would not tell of a failure to fold that in.
    if (target !== path) connection.exec("PRAGMA store.wal_checkpoint(TRUNCATE)");
    return replaced;
  } catch (error) {
    throw explain(path, error);
  } finally {
    file.close();
  }
};

/** Closing the file ends its transaction, and undoes one that was not committed. */
export const wholeSqlite = (path: string): WholeStore => ({
  name: path,

  async *dump(now) {
    const file = new StoreFile(path, libsql);
    try {
      const connection = file.read((open) => open);
      if (!connection) throw noStore(path);
      connection.exec("BEGIN");
      for (let row = connection.first<Row>(FIRST_ROW, "", "", now); row; ) {
        const [space, key]: [string, string] = [JSON.parse(row[0]), JSON.parse(row[1])];
        yield { space, key, value: row[2], rank: row[3], expiresAtMs: row[4] ?? undefined };
        row = connection.first<Row>(NEXT_ROW, space, key, now);
      }
    } catch (error) {
      throw explain(path, error);
    } finally {
      file.close();
    }
  },

  /** A new store is made beside its place, so that a failure leaves none. To delete one could lose a host's write. */
  async restore(...given) {
    if ([path, `${path}-wal`].some(isTaken)) return fill(path, path, ...given);
    const draft = `${path}.${randomUUID().slice(0, 8)}.tmp`;
    try {
      await fill(path, draft, ...given);
      // A hard link never replaces a store that has appeared meanwhile, but some file systems have none.
      await link(draft, path).catch(() => (isTaken(path) ? Promise.reject(storeInUse(path)) : rename(draft, path)));
      await syncFolder(dirname(path));
      return 0;
    } catch (error) {
      throw explain(path, error);
    } finally {
      await Promise.allSettled(["", "-wal", "-shm"].map((suffix) => rm(draft + suffix)));
    }
  },
});
