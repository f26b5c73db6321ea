import { createReadStream, fstatSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import type { Trailer } from "../../../../domain/storage/export-format.js";
import { counted, plainText } from "../../../../domain/text.js";
import { fromUser } from "../../../config/environment.js";
import { realPath } from "../../../config/includes.js";
import { configuredStore } from "../../../presets/whole-store.js";
import { exportStore, type Sink } from "../../../storage/transfer/export.js";
import { exportFailed, writeExportFile } from "../../../storage/transfer/export-file.js";
import { importStore } from "../../../storage/transfer/import.js";
import type { WholeStore } from "../../../storage/transfer/store.js";
import { misuse } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import { Signals } from "../../signals.js";

const summary = ({ records }: Trailer, store: WholeStore, target: string): string =>
  `Exported ${counted(records, "record")} from ${store.name} to ${target}.
An export holds the store's credentials and conversations, unencrypted: keep it private.`;

/** Node's stream would not notice that a full disk took only a part of the last write. */
const standardOutput = (): Sink =>
  fstatSync(1).isFile() ? async (text) => writeFileSync(1, text) : promisify(process.stdout.write);

const exportToOutput = async ({ terminal, options }: Invocation): Promise<void> => {
  if (process.stdout.isTTY) {
    throw misuse("An export holds credentials, so it is not written to a terminal.", "Name a file, or use a pipe.");
  }
  if (terminal.wantsJson) throw misuse("The export and --json cannot share standard output.", "Name a file.");
  const store = await configuredStore(options);
  terminal.handOver();
  const trailer = await exportStore(store, standardOutput(), Date.now()).catch((thrown) =>
    Promise.reject(exportFailed("standard output", thrown)),
  );
  process.stderr.write(`${plainText(summary(trailer, store, "standard output"))}\n`);
};

export const runExport = async (invocation: Invocation, given: string, force: boolean): Promise<void> => {
  if (given === "-") return exportToOutput(invocation);
  const { terminal, options } = invocation;
  const [file, store] = [fromUser(given), await configuredStore(options)];
  if (realPath(file).replace(/-(wal|shm)$/, "") === realPath(store.name)) {
    throw misuse(`${file} is a file of the store itself.`, "Name another file.");
  }
  // A signal ends the export at its next write, so that the draft is removed.
  const { stop } = new Signals(invocation);
  const trailer = await writeExportFile(file, force, (write) =>
    exportStore(store, (text) => (stop.aborted ? Promise.reject(stop.reason) : write(text)), Date.now()),
  );
  if (terminal.wantsJson) terminal.json({ ok: true, store: store.name, file, ...trailer });
  else terminal.print(summary(trailer, store, file));
};

export const runImport = async ({ terminal, options }: Invocation, given: string, replace: boolean): Promise<void> => {
  if (given === "-" && process.stdin.isTTY)
    throw misuse("Standard input is a terminal.", "Name a file, or use a pipe.");
  const store = await configuredStore(options);
  const file = given === "-" ? "standard input" : fromUser(given);
  const input = given === "-" ? process.stdin : createReadStream(file);
  const imported = await importStore(store, input, { file, replace, now: Date.now() });
  if (terminal.wantsJson) return terminal.json({ ok: true, store: store.name, ...imported });
  const replaced = imported.replaced > 0 ? `, in place of ${imported.replaced}` : "";
  terminal.print(`Imported ${counted(imported.records, "record")} into ${store.name}${replaced}.`);
};
