import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Diagnostic, diagnosticSet, formatDiagnostic } from "../domain/diagnostics/diagnostic.js";
import type { LogLevel, LogRecord } from "../domain/diagnostics/log-record.js";
import { messageOf, plainLine } from "../domain/text.js";
import type { HostConfig } from "../services/host/host-config.js";
import { Reporter } from "../services/host/reporter.js";
import type { Environment } from "../services/ports/environment.js";
import { LogSink } from "../services/ports/log-sink.js";
import { makeLogWriter } from "./telemetry/log-writer.js";
import { makeRedactor } from "./telemetry/redactor.js";

export const reporterLayer: Layer.Layer<Reporter, never, Environment | HostConfig | LogSink> = Layer.scoped(
  Reporter,
  Effect.gen(function* () {
    const { conceal, concealWhile, maskKnown, redact } = yield* makeRedactor;
    const { wants, isStructured, write } = yield* makeLogWriter(redact);
    const kept = diagnosticSet();

    /** The plugin's id and entry file stay as they are, since diagnostics are looked up by them. */
    const cleanDiagnostic = (diagnostic: Diagnostic): Diagnostic => {
      const { message, fix, registration, location } = diagnostic;
      return {
        ...diagnostic,
        message: redact(message),
        fix: redact(fix),
        ...(registration && { registration: redact(registration) }),
        ...(location && { location: { ...location, file: redact(location.file) } }),
      };
    };
    const log = (record: LogRecord): void => {
      const { level, source, message, stack, diagnostic } = record;
      if (!wants(level)) return;
      write({
        ...record,
        source: redact(source),
        message: redact(message),
        ...(stack && { stack: redact(stack) }),
        ...(diagnostic && { diagnostic: cleanDiagnostic(diagnostic) }),
      });
    };
    const logDiagnostic = (diagnostic: Diagnostic, stack?: string): void =>
      log({
        level: diagnostic.level,
        source: diagnostic.pluginId ?? "host",
        message: plainLine(formatDiagnostic({ ...diagnostic, pluginId: undefined })),
        stack,
        diagnostic,
      });
    const keep = (diagnostic: Diagnostic): void => {
      if (kept.add(diagnostic)) logDiagnostic(diagnostic);
    };

    const { overhear } = yield* LogSink;
    if (overhear) {
      yield* overhear((level, message) => {
        if (!isStructured()) return redact(message);
        log({ level, source: "console", message });
        return undefined;
      });
    }

    return {
      log,
      loggerFor: (source, prefix = "") => {
        const at =
          (level: LogLevel) =>
          (...parts: ReadonlyArray<unknown>): void => {
            if (!wants(level)) return;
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
      get verbose() {
        return wants("debug");
      },
      report: (diagnostic) => keep(cleanDiagnostic(diagnostic)),
      incident: (diagnostic, stack) => logDiagnostic(cleanDiagnostic(diagnostic), stack),
      diagnostics: kept.all,
      revise: (stale, found = []) => {
        const cleaned = found.map(cleanDiagnostic);
        const standing = new Set(cleaned.map(formatDiagnostic));
        kept.remove((diagnostic) => stale(diagnostic) && !standing.has(formatDiagnostic(diagnostic)));
        cleaned.forEach(keep);
      },
      conceal,
      concealWhile,
      maskKnown,
      redact,
    };
  }),
);
