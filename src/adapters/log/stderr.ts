import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import type { LogStyle } from "../../services/ports/log-sink.js";
import { jsonLine } from "./json-line.js";
import { prettyLines } from "./pretty.js";

const { href, pathname } = new URL("../bin/", import.meta.url);
/** Node's frames have URLs, and Bun's have paths. */
const BUNDLE = [href, decodeURIComponent(pathname)];

/** Frames in the CLI's bundle tell a plugin's author nothing. */
const withoutBundle = (stack: string): string =>
  stack
    .split("\n")
    .filter((line) => !BUNDLE.some((folder) => line.includes(folder)))
    .join("\n");

/** Past this, entries are dropped, so that a reader who has stopped does not grow the process. */
const MAX_UNREAD_BYTES = 8 * 1024 * 1024;

/** A failed write is followed by an `error` event, which ends a process where nobody listens. */
const surviveFailure = (error?: Error | null): void => {
  if (error && process.stderr.listenerCount("error") === 0) process.stderr.once("error", () => {});
};

export const writeToStderr = (record: LogRecord, style: LogStyle = "pretty"): void => {
  if (process.stderr.writableLength > MAX_UNREAD_BYTES) return;
  const shown = record.stack ? { ...record, stack: withoutBundle(record.stack) } : record;
  process.stderr.write(style === "json" ? jsonLine(shown) : `${prettyLines(shown)}\n`, surviveFailure);
};
