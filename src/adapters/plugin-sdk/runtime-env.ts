import { createSubsystemLogger, shouldLogVerbose } from "./lib/logging/subsystem-logger.js";

export type { LogLevel, SubsystemLogger } from "./lib/logging/subsystem-logger.js";
export { type BackoffPolicy, computeBackoff } from "./lib/timing/backoff.js";
export { formatDurationPrecise, formatDurationSeconds } from "./lib/timing/durations.js";
export { sleep, sleepWithAbort, waitForAbortSignal } from "./lib/timing/wait.js";
export { createSubsystemLogger, shouldLogVerbose, shouldLogVerbose as isVerbose };

/** Where a command prints, and how it ends. */
export interface RuntimeEnv {
  log(...args: unknown[]): void;
  error(...args: unknown[]): void;
  exit(code: number): void;
}

export const logVerbose = (message: string): void => {
  if (shouldLogVerbose()) createSubsystemLogger("verbose").debug(message);
};

export const isTruthyEnvValue = (value?: string): boolean => /^\s*(?:1|true|on|yes)\s*$/i.test(value ?? "");
