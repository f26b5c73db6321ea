import * as Layer from "effect/Layer";
import type { LogLevel, LogRecord } from "../../domain/diagnostics/log-record.js";
import { LogSink } from "../../services/log-sink.js";
import { isAdvice, writeToStderr } from "./stderr.js";

export interface LogOptions {
  /** Takes the log, which otherwise goes to standard error. */
  readonly log?: (record: LogRecord) => void;
  /** Overrides the config's `logging.level`. */
  readonly logLevel?: LogLevel;
  /** The host is `chela gateway run`, which logs advice too. @internal */
  readonly asGateway?: boolean;
}

const logFaults = (record: LogRecord): void => {
  if (!record.diagnostic || !isAdvice(record.diagnostic)) writeToStderr(record);
};

export const logSinkLayer = ({ log, logLevel, asGateway }: LogOptions): Layer.Layer<LogSink> =>
  Layer.succeed(LogSink, { write: log ?? (asGateway ? writeToStderr : logFaults), level: logLevel });
