import * as Schema from "effect/Schema";
import { recordOf, section, wholeNumber } from "../decode.js";
import { compilePattern } from "./secret-shapes.js";

const Level = Schema.Literal("silent", "fatal", "error", "warn", "info", "debug", "trace");

const Pattern = Schema.String.pipe(
  Schema.filter((source) => compilePattern(source) !== undefined || "must be a regular expression"),
);

const otel = section({
  enabled: Schema.Boolean,
  endpoint: Schema.String,
  tracesEndpoint: Schema.String,
  metricsEndpoint: Schema.String,
  protocol: Schema.String,
  headers: recordOf(Schema.String),
  serviceName: Schema.String,
  traces: Schema.Boolean,
  metrics: Schema.Boolean,
  sampleRate: Schema.Number.pipe(Schema.filter((rate) => (rate >= 0 && rate <= 1) || "must be from 0 to 1")),
  flushIntervalMs: wholeNumber(0, 86_400_000),
  // Read only in order to say that they are not done.
  logs: Schema.Boolean,
  captureContent: Schema.Boolean,
});

export type OtelSettings = typeof otel.Type;

export const telemetrySettings = {
  logging: section({
    level: Level,
    consoleLevel: Level,
    // `compact` is in older configs, and means `pretty`.
    consoleStyle: Schema.Literal("pretty", "compact", "json"),
    file: Schema.String,
    maxFileBytes: wholeNumber(1, Number.MAX_SAFE_INTEGER),
    redactPatterns: Schema.Array(Pattern),
  }),
  diagnostics: section({ enabled: Schema.Boolean, otel }),
};
