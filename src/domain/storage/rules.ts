/** What every adapter of the storage port accepts and refuses, so that they cannot differ. */
import { storageCodes } from "../diagnostics/codes/storage.js";
import { type Claim, type Query, StorageError, type Stored, type Write } from "./records.js";

export const storageError = (code: keyof typeof storageCodes, message: string): StorageError =>
  new StorageError({ code, message, fix: storageCodes[code][1] });

export const claimLost = ({ name }: Claim): StorageError =>
  storageError("storage_claim_lost", `This host no longer holds ${name}, so its write was refused.`);

export const storeClosed = (): StorageError => storageError("storage_closed", "The host's store is closed.");

const invalid = (what: string): StorageError => storageError("storage_record_invalid", `Nothing was stored: ${what}.`);

/** Half of a surrogate pair has no UTF-8 form, so two such names would be stored as one. */
export const checkName = (name: string): void => {
  if (!name.isWellFormed()) throw invalid(`the name ${JSON.stringify(name.slice(0, 200))} is not valid Unicode`);
};

/** A read under a name that could not be stored finds nothing. */
export const canExist = (space: string, key = ""): boolean => space.isWellFormed() && key.isWellFormed();

const toJson = (value: unknown): string | undefined => {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
};

export type EncodedPut = Extract<Write, { op: "put" }> & { readonly value: string; readonly rank: number };
export type EncodedWrite = EncodedPut | Exclude<Write, { op: "put" }>;

/** The write with its value as JSON text. It throws a `StorageError` for one that cannot be stored. */
export const encodeWrite = (write: Write): EncodedWrite => {
  checkName(write.space);
  if (write.op !== "clear") checkName(write.key);
  if (write.op !== "put") return write;
  const { space, rank = 0, expiresAtMs = 0 } = write;
  const value = toJson(write.value);
  if (value === undefined) throw invalid(`a value for ${space} is not JSON`);
  if (!Number.isSafeInteger(rank)) throw invalid(`a rank in ${space} is not a safe integer`);
  if (!Number.isFinite(expiresAtMs)) throw invalid(`an expiry in ${space} is not a finite number`);
  return { ...write, value, rank };
};

/** A record of its own, from a row whose value is JSON text. */
export const decode = ({ key, value, revision, rank, expiresAtMs }: Stored<string>): Stored => ({
  key,
  value: JSON.parse(value),
  revision,
  rank,
  ...(expiresAtMs !== undefined && { expiresAtMs }),
});

/** The whole numbers of records that a query skips, and gives at most. */
export const windowOf = ({ offset = 0, limit = Infinity }: Query): readonly [offset: number, limit: number] => {
  const whole = (count: number): number => Math.min(Math.max(Math.trunc(count) || 0, 0), Number.MAX_SAFE_INTEGER);
  return [whole(offset), whole(limit)];
};

/** Whether every `ifRevision` holds. `revisionOf` gives nothing for a record that is absent. */
export const conditionsHold = (
  writes: ReadonlyArray<Write>,
  revisionOf: (space: string, key: string) => number | undefined,
): boolean =>
  writes.every(
    (write) =>
      write.op === "clear" ||
      write.ifRevision === undefined ||
      write.ifRevision === (revisionOf(write.space, write.key) ?? null),
  );
