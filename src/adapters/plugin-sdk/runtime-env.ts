import { createSubsystemLogger, shouldLogVerbose } from "./lib/logging/subsystem-logger.js";

export * from "./lib/logging/child-logger.js";
export type { LogLevel, SubsystemLogger } from "./lib/logging/subsystem-logger.js";
export * from "./lib/logging/terminal.js";
export { type BackoffPolicy, computeBackoff } from "./lib/timing/backoff.js";
export { formatDurationPrecise, formatDurationSeconds } from "./lib/timing/durations.js";
export { retryAsync } from "./lib/timing/retry.js";
export { sleep, sleepWithAbort, waitForAbortSignal } from "./lib/timing/wait.js";
export { createSubsystemLogger, shouldLogVerbose, shouldLogVerbose as isVerbose };

export const logVerbose = (message: string): void => {
  if (shouldLogVerbose()) createSubsystemLogger("verbose").debug(message);
};

export const isTruthyEnvValue = (value?: string): boolean => /^\s*(?:1|true|on|yes)\s*$/i.test(value ?? "");

/** Asks for `node:os` only when it is called, so that this subpath still loads without Node. */
export const isWSL2Sync = (): boolean =>
  process.platform === "linux" && /wsl2|microsoft-standard/i.test(process.getBuiltinModule("node:os").release());
