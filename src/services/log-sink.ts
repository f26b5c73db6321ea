import * as Context from "effect/Context";
import type { LogLevel, LogRecord } from "../domain/diagnostics/log-record.js";

/** Port: where log entries go. It is synchronous because plugins' loggers are. */
export class LogSink extends Context.Tag("chela/LogSink")<
  LogSink,
  {
    readonly write: (record: LogRecord) => void;
    /** The lowest level to write. Without it, the config's `logging.level` decides. */
    readonly level?: LogLevel;
  }
>() {}
