import * as Effect from "effect/Effect";
import { type Diagnostic, formatDiagnostic } from "../../domain/diagnostics/diagnostic.js";
import { LOG_LEVELS, type LogLevel, type LogRecord } from "../../domain/diagnostics/log-record.js";
import { messageOf } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Environment } from "../../services/ports/environment.js";
import { LogSink, type LogStyle } from "../../services/ports/log-sink.js";

/** How many of `LOG_LEVELS` each value of `logging.level` leaves out. */
const MUTED = { trace: 0, debug: 0, info: 1, warn: 2, error: 3, fatal: 4, silent: 4 } as const;

const MAX_FILE_BYTES = 100 * 1024 * 1024;

interface LogWriter {
  readonly wants: (level: LogLevel) => boolean;
  /** Whether a program reads the log, so that nothing may be printed beside it. */
  readonly isStructured: () => boolean;
  /** Never throws. */
  readonly write: (record: LogRecord) => void;
}

/** Sends each entry to the console and the file, as the config stands at that moment. */
export const makeLogWriter = (
  redact: (text: string) => string,
): Effect.Effect<LogWriter, never, Environment | HostConfig | LogSink> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const environment = yield* Environment;
    const sink = yield* LogSink;
    let unwritable: string | undefined;

    const reaches = (level: LogLevel, least: keyof typeof MUTED = "info"): boolean =>
      LOG_LEVELS.indexOf(level) >= MUTED[least];
    const forConsole = (level: LogLevel): boolean =>
      reaches(level, sink.level ?? config.settings.logging?.consoleLevel ?? config.settings.logging?.level);
    const fileFor = (level: LogLevel): string | undefined =>
      reaches(level, config.settings.logging?.level) ? config.settings.logging?.file || undefined : undefined;

    const style = (): LogStyle => (config.settings.logging?.consoleStyle === "json" ? "json" : "pretty");

    const show = (record: LogRecord): void => {
      try {
        sink.write(record, style());
      } catch {
        // A broken console has nowhere to be reported, and must not break the work that was being logged.
      }
    };

    /** A failure is told once, whatever the console's level, and again only after the file has worked. */
    const keep = (record: LogRecord, file: string): void => {
      const path = environment.resolvePath(environment.configDir, file);
      try {
        sink.append(record, { path, maxBytes: config.settings.logging?.maxFileBytes ?? MAX_FILE_BYTES });
        unwritable = undefined;
      } catch (thrown) {
        if (unwritable === path) return;
        unwritable = path;
        const diagnostic: Diagnostic = {
          level: "error",
          code: "log_file_unwritable",
          message: redact(`The log file ${path} cannot be written: ${messageOf(thrown)}.`),
          fix: "Correct logging.file, its permissions or the disk. Each later entry tries again.",
        };
        show({ level: "error", source: "host", message: formatDiagnostic(diagnostic), diagnostic });
      }
    };

    return {
      wants: (level) => forConsole(level) || fileFor(level) !== undefined,
      isStructured: () => style() === "json" || Boolean(config.settings.logging?.file),
      write: (record) => {
        if (forConsole(record.level)) show(record);
        const file = fileFor(record.level);
        if (file) keep(record, file);
      },
    };
  });
