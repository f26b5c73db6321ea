import { MAX_TIMER_TIMEOUT_MS } from "./delays.js";

/** Rejects with an `AbortError` whose cause is the signal's reason. Uses the global timers, which tests can fake. */
const pause = (ms: number, signal: AbortSignal | undefined, ref: boolean): Promise<void> =>
  new Promise((resolve, reject) => {
    const abort = (): void => {
      clearTimeout(timer);
      reject(Object.assign(new Error("aborted", { cause: signal?.reason }), { name: "AbortError" }));
    };
    const finish = (): void => {
      signal?.removeEventListener("abort", abort);
      resolve();
    };
    const timer = setTimeout(finish, ms > 0 ? Math.min(ms, MAX_TIMER_TIMEOUT_MS) : 0);
    if (!ref) timer.unref();
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });

export const sleep = (ms: number, signal?: AbortSignal): Promise<void> => pause(ms, signal, true);

/** With no time to wait it resolves, even if the signal has aborted. `ref: false` lets the process exit meanwhile. */
export const sleepWithAbort = async (ms: number, signal?: AbortSignal, options?: { ref?: boolean }): Promise<void> => {
  if (ms > 0) await pause(ms, signal, options?.ref !== false);
};

export const waitForAbortSignal = (signal?: AbortSignal): Promise<void> =>
  new Promise((resolve) => {
    if (!signal || signal.aborted) resolve();
    else signal.addEventListener("abort", () => resolve(), { once: true });
  });

/** For work that cannot be cancelled: stops waiting for it, and rejects with the signal's reason. */
export const unlessAborted = <A>(work: Promise<A>, signal: AbortSignal | undefined): Promise<A> =>
  new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });

export interface Deferred<T> {
  promise: Promise<T>;
  resolve(value: T | PromiseLike<T>): void;
  reject(reason?: unknown): void;
}

export const createDeferred = <T = void>(): Deferred<T> => {
  let settle!: Omit<Deferred<T>, "promise">;
  const promise = new Promise<T>((resolve, reject) => {
    settle = { resolve, reject };
  });
  return { promise, ...settle };
};
