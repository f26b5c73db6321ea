export const telemetryCodes = {
  log_file_unwritable: [
    "The log file cannot be written. Entries are missing from it until it can.",
    "Correct `logging.file`, its permissions or the disk.",
  ],
  telemetry_unsupported: [
    "An OpenTelemetry setting is invalid, or asks for something that Chela does not do.",
    "Correct or remove the setting that is named.",
  ],
  telemetry_export_failed: [
    "The collector is down, refuses the data or cannot keep up.",
    "Check the collector, or lower `diagnostics.otel.sampleRate`.",
  ],
} as const;
