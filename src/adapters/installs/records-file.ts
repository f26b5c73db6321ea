import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Either from "effect/Either";
import { formatIssues, getIn } from "../../domain/data.js";
import { decode } from "../../domain/decode.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import {
  noRecords,
  RECORDS_FORMAT,
  type Records,
  RecordsFile,
  type TrackedInstall,
} from "../../domain/installs/records.js";
import { readJson5File } from "../json5/read.js";
import { installsDir, packageIn, recordsFile } from "./layout.js";

const MAX_BYTES = 8 * 1024 * 1024;

/** Running without the records would drop the installed guards, so a file that cannot be read is an error. */
export const readRecordsFile = (stateDir: string): Either.Either<RecordsFile, Problem> => {
  const file = recordsFile(stateDir);
  const invalid = (
    message: string,
    fix = "Restore the file, or remove it and install the plugins again.",
  ): Problem => ({
    code: "install_records_invalid",
    message,
    fix,
    location: { file },
  });
  const read = readJson5File(file, { maxBytes: MAX_BYTES });
  if (Either.isLeft(read)) {
    return read.left.kind === "missing"
      ? Either.right({ version: RECORDS_FORMAT, ...noRecords })
      : Either.left(invalid(read.left.message));
  }
  const version = getIn(read.right.value, ["version"]);
  if (typeof version === "number" && version > RECORDS_FORMAT) {
    return Either.left(invalid(`Its format is ${version}, and this Chela reads ${RECORDS_FORMAT}.`, "Upgrade Chela."));
  }
  return Either.mapLeft(decode(RecordsFile, read.right.value), (issues) => invalid(`${formatIssues(issues)}.`));
};

export const digestOf = (file: string): string =>
  existsSync(file) ? createHash("sha256").update(readFileSync(file)).digest("hex") : "";

export const recordsInForce = ({ pending, ...settled }: RecordsFile): Records => {
  const committed =
    pending &&
    Either.getOrElse(
      Either.try(() => digestOf(pending.configFile) !== pending.configDigest),
      () => false,
    );
  const { plugins, kept } = committed ? pending : settled;
  return { plugins, kept };
};

export const readInstalls = (stateDir: string): Either.Either<ReadonlyArray<TrackedInstall>, Problem> =>
  Either.map(readRecordsFile(stateDir), (file) =>
    recordsInForce(file).plugins.map((record) => ({
      ...record,
      installPath: record.folder ? packageIn(join(installsDir(stateDir), record.folder)) : (record.sourcePath ?? ""),
    })),
  );

/** Only for the holder of the lock, who is alone in using the temporary file. */
export const writeRecordsFile = (stateDir: string, records: Records, pending?: RecordsFile["pending"]): void => {
  const file = recordsFile(stateDir);
  const text = JSON.stringify({ version: RECORDS_FORMAT, ...records, pending }, null, 2);
  writeFileSync(`${file}.tmp`, `${text}\n`, { flush: true });
  renameSync(`${file}.tmp`, file);
};
