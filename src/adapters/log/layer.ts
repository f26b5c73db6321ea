import * as Layer from "effect/Layer";
import type { LogLevel, LogRecord } from "../../domain/diagnostics/log-record.js";
import { LogSink } from "../../services/ports/log-sink.js";
import { overhearConsole } from "./console.js";
import { appendLine } from "./file.js";
import { jsonLine } from "./json-line.js";
import { isAdvice } from "./pretty.js";
import { writeToStderr } from "./stderr.js";

export interface LogOptions {
  /** Takes the log, which otherwise goes to standard error. The config's `logging.file` is written either way. */
  readonly log?: (record: LogRecord) => void;
  /** The lowest level for `log` or standard error, whatever the config says. */
  readonly logLevel?: LogLevel;
  /** The host is `chela gateway run`, which logs advice and plugins' `console` too. @internal */
  readonly asGateway?: boolean;
}

export const logSinkLayer = (options: LogOptions): Layer.Layer<LogSink> => {
  const { log, logLevel, asGateway } = options;
  const isWanted = ({ diagnostic }: LogRecord): boolean => asGateway || !diagnostic || !isAdvice(diagnostic);
  return Layer.succeed(LogSink, {
    write: (record, style) => {
      if (log) log(record);
      else if (isWanted(record)) writeToStderr(record, style);
    },
    append: (record, file) => {
      if (isWanted(record)) appendLine(file, jsonLine(record));
    },
    overhear: asGateway ? overhearConsole : undefined,
    level: logLevel,
  });
};
