import type { Diagnostic } from "./diagnostic.js";

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

/** One log entry. Known secrets are already out of it. */
export interface LogRecord {
  readonly level: LogLevel;
  /** A plugin's id, or a part of the host. */
  readonly source: string;
  readonly message: string;
  /** In the plugin's own source lines. */
  readonly stack?: string;
  /** Set when the entry reports a diagnostic. `message` then holds all of it, on one line. */
  readonly diagnostic?: Diagnostic;
}
