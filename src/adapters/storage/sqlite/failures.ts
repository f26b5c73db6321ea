import { accessSync, constants, statfsSync } from "node:fs";
import { dirname } from "node:path";
import * as Either from "effect/Either";
import { getIn } from "../../../domain/data.js";
import { StorageError } from "../../../domain/storage/records.js";
import { storageError } from "../../../domain/storage/rules.js";

const CAUSES = {
  storage_full: "cannot be written, because its disk is full",
  storage_locked: "is locked by another program",
  storage_read_only: "is read-only, or closed to this user",
  storage_foreign: "is not a Chela store",
  storage_damaged: "is damaged",
  storage_failed: "cannot be used",
} as const;

type Cause = keyof typeof CAUSES;

/** By SQLite's primary result code, or by the system's name for the error. */
const BY_CODE: Readonly<Record<number | string, Cause>> = {
  3: "storage_read_only",
  5: "storage_locked",
  6: "storage_locked",
  8: "storage_read_only",
  11: "storage_damaged",
  13: "storage_full",
  26: "storage_foreign",
  ENOSPC: "storage_full",
  EDQUOT: "storage_full",
  EACCES: "storage_read_only",
  EPERM: "storage_read_only",
  EROFS: "storage_read_only",
};

/** What SQLite needs for the index of its log. */
const LEAST_ROOM_BYTES = 32_768;

/** Bun's `SQLiteError` has the result code as `errno`, and libsql's error as `rawCode`. */
const knownCause = (error: unknown): Cause | undefined => {
  const extended = getIn(error, [error instanceof Error && error.name === "SQLiteError" ? "errno" : "rawCode"]);
  return BY_CODE[typeof extended === "number" ? extended & 0xff : String(getIn(error, ["code"]))];
};

export const isLocked = (error: unknown): boolean => knownCause(error) === "storage_locked";

/** SQLite says only "cannot open" or "I/O error" when it cannot make its side files, so the disk is asked. */
const causeOnDisk = (file: string): Cause | undefined =>
  Either.try({
    try: (): Cause | undefined => {
      for (const path of [dirname(file), file]) accessSync(path, constants.R_OK | constants.W_OK);
      const { bavail, bsize, files, ffree } = statfsSync(file);
      return bavail * bsize < LEAST_ROOM_BYTES || (files > 0 && ffree === 0) ? "storage_full" : undefined;
    },
    catch: knownCause,
  }).pipe(Either.merge);

export const failure = (file: string, cause: Cause, detail: string): StorageError =>
  storageError(cause, `${file} ${CAUSES[cause]} (${detail}).`);

/** Names the cause of whatever was thrown while the file was in use. */
export const explain = (file: string, error: unknown): StorageError => {
  if (error instanceof StorageError) return error;
  // The parser's own message would quote what is stored.
  if (error instanceof SyntaxError) return failure(file, "storage_damaged", "a record is not JSON");
  const detail = error instanceof Error ? error.message.split("\n", 1).join() : String(error);
  return failure(file, knownCause(error) ?? causeOnDisk(file) ?? "storage_failed", detail);
};
