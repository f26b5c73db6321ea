/** The lines of an export: a header, a line for each record, and a trailer. What a release wrote, every later one reads. */
import * as Either from "effect/Either";
import { PROFILES_SPACE } from "../auth/profiles.js";
import { fromJson, getIn, isRecord } from "../data.js";
import { transferCodes } from "../diagnostics/codes/transfer.js";
import type { Location } from "../diagnostics/diagnostic.js";
import { StorageError } from "./records.js";
import { type EncodedPut, encodeWrite } from "./rules.js";

const FORMAT = "chela-export";

/** A new one needs a sample file, and the reader keeps the old ones. */
export const EXPORT_VERSION = 1;

/** A record as it travels. Its revision stays behind, since a revision means something only in its own store. */
export type Entry = Pick<EncodedPut, "space" | "key" | "value" | "rank" | "expiresAtMs" | "isSecret">;

/** `sha256` is of all the lines before the trailer, each with one line feed. */
export interface Trailer {
  readonly records: number;
  readonly sha256: string;
}

type TransferCode = keyof typeof transferCodes;

/** What is wrong with a line. It never quotes the line, which may hold a credential. */
export type Fault = readonly [code: TransferCode, cause: string];

export const transferError = (code: TransferCode, message: string, location?: Location): StorageError =>
  new StorageError({ code, message, fix: transferCodes[code][1], ...(location && { location }) });

export const headerLine = (now: number): string =>
  `${JSON.stringify({ format: FORMAT, version: EXPORT_VERSION, exportedAt: new Date(now).toISOString() })}\n`;

/** The value is JSON text, which has been checked. A line break there can only be spacing. */
export const entryLine = ({ space, key, rank, expiresAtMs, value }: Entry): string =>
  `${JSON.stringify({ space, key, rank, expiresAtMs }).slice(0, -1)},"value":${value.replace(/[\r\n]/g, " ")}}\n`;

export const trailerLine = ({ records, sha256 }: Trailer): string => `${JSON.stringify({ records, sha256 })}\n`;

export const faultInHeader = (line: string): Fault | undefined => {
  const header = fromJson(line);
  if (getIn(header, ["format"]) !== FORMAT) return ["import_foreign", "it is not an export of a Chela store"];
  const version = getIn(header, ["version"]);
  if (version === EXPORT_VERSION) return undefined;
  return typeof version === "number" && version > EXPORT_VERSION
    ? ["import_too_new", `the export has version ${version}, and this Chela reads up to ${EXPORT_VERSION}`]
    : ["import_damaged", "the header has no known version"];
};

/** A line after the header, or why it is neither kind. A record passes the checks of any other write. */
export const readLine = (line: string): Either.Either<Entry | Trailer, string> => {
  const fields = fromJson(line);
  if (!isRecord(fields)) return Either.left("the line is not a JSON object");
  const { records, sha256, space, key, rank, expiresAtMs, value } = fields;
  if (typeof records === "number" && typeof sha256 === "string") return Either.right({ records, sha256 });
  if (typeof space !== "string" || typeof key !== "string" || typeof rank !== "number" || value === undefined) {
    return Either.left("the line lacks a record's space, key, rank or value");
  }
  if (expiresAtMs !== undefined && typeof expiresAtMs !== "number") return Either.left("the expiry is not a number");
  const isSecret = space === PROFILES_SPACE;
  return Either.try({
    try: () => encodeWrite({ op: "put", space, key, rank, expiresAtMs, value, isSecret }) as EncodedPut,
    catch: () => "the record's name, rank, expiry or value is not one that a store can hold",
  });
};
