import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { LogLevel, LogRecord } from "../../domain/diagnostics/log-record.js";

export type LogStyle = "pretty" | "json";

export interface LogFile {
  readonly path: string;
  readonly maxBytes: number;
}

export interface LogSinkService {
  /** To the console, or what stands in for it. */
  readonly write: (record: LogRecord, style: LogStyle) => void;
  /** To the config's `logging.file`. It throws if it cannot. */
  readonly append: (record: LogRecord, file: LogFile) => void;
  /** Shows `hear` what plugins print with `console`. Only the text that it gives back is printed. @internal */
  readonly overhear?: (
    hear: (level: LogLevel, text: string) => string | undefined,
  ) => Effect.Effect<void, never, Scope.Scope>;
  /** The lowest level to `write`. Without it, the config decides. */
  readonly level?: LogLevel;
}

/** Port: where log entries go. It is synchronous because plugins' loggers are. */
export class LogSink extends Context.Tag("chela/LogSink")<LogSink, LogSinkService>() {}
