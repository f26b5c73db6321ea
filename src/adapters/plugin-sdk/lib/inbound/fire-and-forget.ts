/** Hooks that nobody waits for. A failure is one line in the log. */

import { truncateUtf16Safe } from "../coerce/strings.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { resolveGlobalSingleton } from "../state/shared.js";

type Log = (message: string) => void;

const hostLog = (): Log => createSubsystemLogger("hooks").warn;

export const formatHookErrorForLog = (error: unknown): string =>
  truncateUtf16Safe(
    formatErrorMessage(error)
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
    500,
  ) || "unknown error";

export const fireAndForgetHook = (task: Promise<unknown>, label: string, log: Log = hostLog()): void => {
  void task.catch((error) => log(`${label}: ${formatHookErrorForLog(error)}`));
};

export interface FireAndForgetBoundedHookOptions {
  maxConcurrency?: number;
  maxQueue?: number;
  /** After this a task is logged as slow. It keeps its place, since it is still running. */
  timeoutMs?: number;
}

/** A host's tasks share one queue. A task that finds it full is dropped. */
export const fireAndForgetBoundedHook = (
  task: () => Promise<unknown>,
  label: string,
  log: Log = hostLog(),
  { maxConcurrency = 16, maxQueue = 256, timeoutMs = 2000 }: FireAndForgetBoundedHookOptions = {},
): void => {
  const pool = resolveGlobalSingleton(Symbol.for("chela.hooks.unawaited"), () => ({
    active: 0,
    waiting: [] as Array<() => void>,
  }));
  const start = (): void => {
    pool.active++;
    const timer = setTimeout(() => log(`${label}: still running after ${timeoutMs} ms`), timeoutMs);
    timer.unref?.();
    const next = (): void => {
      clearTimeout(timer);
      pool.active--;
      pool.waiting.shift()?.();
    };
    fireAndForgetHook(Promise.resolve().then(task).finally(next), label, log);
  };
  if (pool.active < Math.max(1, maxConcurrency)) start();
  else if (pool.waiting.length < maxQueue) pool.waiting.push(start);
  else log(`${label}: dropped, because ${maxQueue} hooks are already waiting`);
};
