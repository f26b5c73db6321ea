import { MAX_TIMER_TIMEOUT_MS } from "./delays.js";

export interface TimeoutSignal {
  signal?: AbortSignal;
  /** Stops the timer, and stops following the caller's signal. */
  cleanup(): void;
  /** Restarts the timer, unless it has fired or been stopped. */
  refresh(): void;
}

/** Aborts with the caller's reason, or with a `TimeoutError` that names the operation and the URL's origin. */
export const buildTimeoutAbortSignal = (params: {
  timeoutMs?: number;
  signal?: AbortSignal;
  operation?: string;
  url?: string;
}): TimeoutSignal => {
  const { timeoutMs, signal, operation = "request", url = "" } = params;
  if (!timeoutMs) return { signal, cleanup: () => {}, refresh: () => {} };

  const controller = new AbortController();
  const abort = (reason: unknown): void => {
    cleanup();
    controller.abort(reason);
  };
  const follow = (): void => abort(signal?.reason);
  const expire = (): void => {
    const target = URL.canParse(url) ? ` to ${new URL(url).origin}` : "";
    abort(Object.assign(new Error(`${operation}${target} timed out after ${timeoutMs} ms`), { name: "TimeoutError" }));
  };
  let timer: NodeJS.Timeout | undefined = setTimeout(expire, Math.min(Math.max(timeoutMs, 1), MAX_TIMER_TIMEOUT_MS));
  const cleanup = (): void => {
    clearTimeout(timer);
    timer = undefined;
    signal?.removeEventListener("abort", follow);
  };
  if (signal?.aborted) follow();
  else signal?.addEventListener("abort", follow);
  return { signal: controller.signal, cleanup, refresh: () => void timer?.refresh() };
};

/** Aborts when any of those given does. */
export const anySignal = (...signals: Array<AbortSignal | null | undefined>): AbortSignal | undefined => {
  const given = signals.filter((signal) => signal != null);
  return given.length > 1 ? AbortSignal.any(given) : given[0];
};
