import { createHash } from "node:crypto";
import { fromJson } from "../../../domain/data.js";
import { entryLine, headerLine, type Trailer, trailerLine } from "../../../domain/storage/export-format.js";
import { storageError } from "../../../domain/storage/rules.js";
import type { WholeStore } from "./store.js";

const CHUNK_LENGTH = 64 * 1024;

/** Resolves once the text has been taken, so that a slow reader slows the export and fills no memory. */
export type Sink = (text: string) => Promise<unknown>;

/** Nothing is written before the store has answered, and the trailer only once all of it has been read. */
export const exportStore = async (store: WholeStore, write: Sink, now: number): Promise<Trailer> => {
  const digest = createHash("sha256");
  let chunk = headerLine(now);
  let records = 0;
  for await (const entry of store.dump(now)) {
    // Better no backup today than one that is refused on the day that it is needed.
    if (fromJson(entry.value) === undefined) {
      throw storageError("storage_damaged", `${store.name} is damaged (a record in ${entry.space} is not JSON).`);
    }
    chunk += entryLine(entry);
    records += 1;
    if (chunk.length < CHUNK_LENGTH) continue;
    digest.update(chunk);
    await write(chunk);
    chunk = "";
  }
  const trailer = { records, sha256: digest.update(chunk).digest("hex") };
  await write(chunk + trailerLine(trailer));
  return trailer;
};
