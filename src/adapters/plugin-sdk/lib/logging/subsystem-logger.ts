import { findHost } from "../host.js";

export type LogLevel = "silent" | "fatal" | "error" | "warn" | "info" | "debug" | "trace";

type Log = (message: string, meta?: Record<string, unknown>) => void;

export interface SubsystemLogger extends Record<Exclude<LogLevel, "silent">, Log> {
  subsystem: string;
  isEnabled(level: LogLevel, target?: "any" | "console" | "file"): boolean;
  raw(message: string): void;
  child(name: string): SubsystemLogger;
}

export const shouldLogVerbose = (): boolean => findHost()?.runtime.logging.shouldLogVerbose() ?? false;

/**
 * Plugins make these at module level, so the host is looked up for each line. Logging never throws: outside a host,
 * lines of `info` and above go to standard error, without their metadata.
 */
export const createSubsystemLogger = (subsystem: string): SubsystemLogger => {
  const at =
    (level: "debug" | "info" | "warn" | "error"): Log =>
    (message, meta) => {
      const host = findHost();
      if (host) host.runtime.logging.getChildLogger({ subsystem })[level](message, meta);
      else if (level !== "debug") process.stderr.write(`[${subsystem}] ${message}\n`);
    };
  return {
    subsystem,
    isEnabled: (level) => (level === "debug" || level === "trace" ? shouldLogVerbose() : level !== "silent"),
    trace: at("debug"),
    debug: at("debug"),
    info: at("info"),
    warn: at("warn"),
    error: at("error"),
    fatal: at("error"),
    raw: at("info"),
    child: (name) => createSubsystemLogger(`${subsystem}/${name}`),
  };
};
