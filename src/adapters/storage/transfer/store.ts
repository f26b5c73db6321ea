import { type Entry, transferError } from "../../../domain/storage/export-format.js";
import type { StorageError } from "../../../domain/storage/records.js";
import { counted } from "../../../domain/text.js";

/** A store as a whole, which the `Storage` port does not offer. Both methods throw only `StorageError`. */
export interface WholeStore {
  /** Its path, or its address without the password. */
  readonly name: string;
  /** One snapshot of the records that are live at `now`, by the UTF-8 bytes of space and key. No writer waits for it. */
  readonly dump: (now: number) => AsyncIterable<Entry>;
  /** In one transaction, which is undone if `entries` throws. It gives the number of live records that it replaced. */
  readonly restore: (entries: AsyncIterable<Entry>, replace: boolean, now: number) => Promise<number>;
}

export const noStore = (name: string): StorageError =>
  transferError("export_no_store", `There is no store at ${name}, so nothing was exported.`);

export const storeInUse = (name: string): StorageError =>
  transferError("import_store_in_use", `Nothing was imported: another host or program is using ${name}.`);

export const storeNotEmpty = (name: string, records: number): StorageError =>
  transferError("import_store_not_empty", `Nothing was imported: ${name} already has ${counted(records, "record")}.`);
