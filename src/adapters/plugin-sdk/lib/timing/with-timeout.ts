import { clampPositiveTimerTimeoutMs } from "./delays.js";

/** Stops waiting after `timeoutMs`, if that is positive. The work itself goes on. */
export const withTimeout = <T>(
  promise: Promise<T>,
  timeoutMs: number,
  naming: string | { label?: string; message?: string; createError?: () => Error } = {},
): Promise<T> => {
  const delay = clampPositiveTimerTimeoutMs(timeoutMs);
  if (delay === undefined) return promise;
  const { label, message, createError } = typeof naming === "string" ? { label: naming } : naming;
  let timer: NodeJS.Timeout;
  const expiry = new Promise((resolve) => {
    timer = setTimeout(resolve, delay);
  }).then(() => {
    throw createError?.() ?? new Error(message ?? (label ? `${label} timed out after ${timeoutMs}ms` : "timeout"));
  });
  return Promise.race([promise, expiry]).finally(() => clearTimeout(timer));
};
