import { constants, isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import * as Either from "effect/Either";
import {
  type Entry,
  type Fault,
  faultInHeader,
  readLine,
  type Trailer,
  transferError,
} from "../../../domain/storage/export-format.js";
import type { StorageError } from "../../../domain/storage/records.js";
import { counted, messageOf } from "../../../domain/text.js";
import type { WholeStore } from "./store.js";

const LINE_FEED = 0x0a;
/** So that a large file of another kind is refused without being read. */
const MAX_HEADER_BYTES = 4096;

interface Line {
  /** Nothing, if it is not UTF-8 or is too long. */
  readonly text: string | undefined;
  /** Whether the input ended within it. */
  readonly isOpen: boolean;
}

/** Without their LF or CRLF. `readline` would also split at other characters, mend bad bytes, and hold a line of any length. */
async function* linesOf(input: AsyncIterable<Buffer>, file: string): AsyncGenerator<Line, undefined> {
  let parts: Buffer[] = [];
  let [length, limit] = [0, MAX_HEADER_BYTES];
  const take = (isOpen: boolean): Line => {
    const bytes = Buffer.concat(parts);
    const text = bytes.length <= limit && isUtf8(bytes) ? bytes.toString().replace(/\r$/, "") : undefined;
    [parts, length, limit] = [[], 0, constants.MAX_STRING_LENGTH];
    return { text, isOpen };
  };
  try {
    for await (const chunk of input) {
      let start = 0;
      for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
        parts.push(chunk.subarray(start, end));
        start = end + 1;
        yield take(false);
      }
      parts.push(chunk.subarray(start));
      length += chunk.length - start;
      if (length > limit) yield take(false);
    }
  } catch (error) {
    throw transferError("import_unreadable", `Nothing was imported: ${file} cannot be read (${messageOf(error)}).`);
  }
  if (length > 0) yield take(true);
}

const compareBytes = (a: string, b: string): number => (a === b ? 0 : Buffer.compare(Buffer.from(a), Buffer.from(b)));

const follows = (entry: Entry, last: Entry): boolean =>
  (compareBytes(entry.space, last.space) || compareBytes(entry.key, last.key)) > 0;

interface Imported extends Trailer {
  readonly replaced: number;
}

/** The store is opened only once the header has passed, and commits only once the trailer has. */
export const importStore = async (
  store: WholeStore,
  input: AsyncIterable<Buffer>,
  { file, replace, now }: { readonly file: string; readonly replace: boolean; readonly now: number },
): Promise<Imported> => {
  const lines = linesOf(input, file);
  const digest = createHash("sha256");
  let [line, records, sha256] = [1, 0, ""];
  const refuse = (...[code, cause]: Fault): StorageError =>
    transferError(code, `Nothing was imported: ${cause}.`, { file, line });
  const cutShort = (): StorageError =>
    refuse("import_cut_short", `the export is cut short, after ${counted(records, "record")}`);

  const checkTrailer = async (trailer: Trailer): Promise<void> => {
    sha256 = digest.digest("hex");
    if (trailer.records !== records) {
      throw refuse("import_damaged", `it had ${counted(trailer.records, "record")}, and now has ${records}`);
    }
    if (trailer.sha256 !== sha256) throw refuse("import_damaged", "the lines above do not match this digest");
    for await (const { text } of lines) {
      line += 1;
      if (text?.trim() !== "") throw refuse("import_damaged", "more follows the export's last line");
    }
  };
  async function* entries(): AsyncGenerator<Entry, void> {
    let last: Entry | undefined;
    for await (const { text, isOpen } of lines) {
      line += 1;
      const read = text === undefined ? Either.left("the line is not UTF-8, or is too long") : readLine(text);
      if (Either.isLeft(read)) throw isOpen ? cutShort() : refuse("import_damaged", read.left);
      if ("sha256" in read.right) return await checkTrailer(read.right);
      if (last && !follows(read.right, last)) throw refuse("import_damaged", "the record is repeated or out of order");
      digest.update(`${text}\n`);
      records += 1;
      last = read.right;
      yield last;
    }
    throw cutShort();
  }

  try {
    const first = (await lines.next()).value;
    if (!first) throw refuse("import_cut_short", "the input is empty");
    const header = first.text?.replace(/^\uFEFF/, "") ?? "";
    const fault = faultInHeader(header);
    if (fault) throw refuse(...fault);
    digest.update(`${header}\n`);
    const replaced = await store.restore(entries(), replace, now);
    return { records, sha256, replaced };
  } finally {
    await lines.return(undefined);
  }
};
