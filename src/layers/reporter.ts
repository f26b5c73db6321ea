import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { redact, secretsIn, spellingsOf } from "../domain/config/redaction.js";
import { type Diagnostic, diagnosticSet, formatDiagnostic } from "../domain/diagnostics/diagnostic.js";
import { LOG_LEVELS, type LogLevel, type LogRecord } from "../domain/diagnostics/log-record.js";
import { messageOf, plainLine } from "../domain/text.js";
import { Environment } from "../services/environment.js";
import { HostConfig } from "../services/host-config.js";
import { LogSink } from "../services/log-sink.js";
import { Reporter } from "../services/reporter.js";

/** How many of `LOG_LEVELS` each value of `logging.level` leaves out. */
const MUTED = { trace: 0, debug: 0, info: 1, warn: 2, error: 3, fatal: 4, silent: 4 } as const;

export const reporterLayer: Layer.Layer<Reporter, never, Environment | HostConfig | LogSink> = Layer.effect(
  Reporter,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const sink = yield* LogSink;
    const muted = MUTED[sink.level ?? config.settings.logging?.level ?? "info"];
    const secrets = new Set(secretsIn([config.current(), { ...(yield* Environment).variables }]).flatMap(spellingsOf));
    const kept = diagnosticSet();

    const isMuted = (level: LogLevel): boolean => LOG_LEVELS.indexOf(level) < muted;
    const clean = (text: string): string => redact(text, secrets);
    const cleanDiagnostic = (diagnostic: Diagnostic): Diagnostic => ({
      ...diagnostic,
      message: clean(diagnostic.message),
    });
    const log = (record: LogRecord): void => {
      if (isMuted(record.level)) return;
      try {
        sink.write({ ...record, message: clean(record.message), ...(record.stack && { stack: clean(record.stack) }) });
      } catch {
        // A broken log has nowhere to be reported, and must not break the work that was being logged.
      }
    };
    const logDiagnostic = (diagnostic: Diagnostic, stack?: string): void =>
      log({
        level: diagnostic.level,
        source: diagnostic.pluginId ?? "host",
        message: plainLine(formatDiagnostic({ ...diagnostic, pluginId: undefined })),
        stack,
        diagnostic,
      });

    return {
      log,
      loggerFor: (source, prefix = "") => {
        const at =
          (level: LogLevel) =>
          (...parts: ReadonlyArray<unknown>): void => {
            if (isMuted(level)) return;
            log({
              level,
              source,
              message:
                prefix +
                parts
                  .filter((part) => part !== undefined)
                  .map(messageOf)
                  .join(" "),
            });
          };
        return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
      },
      verbose: !isMuted("debug"),
      report: (reported) => {
        const diagnostic = cleanDiagnostic(reported);
        if (kept.add(diagnostic)) logDiagnostic(diagnostic);
      },
      incident: (diagnostic, stack) => logDiagnostic(cleanDiagnostic(diagnostic), stack),
      diagnostics: kept.all,
      forget: kept.remove,
      conceal: (secret) => {
        for (const spelling of spellingsOf(secret)) secrets.add(spelling);
      },
      redact: clean,
    };
  }),
);
