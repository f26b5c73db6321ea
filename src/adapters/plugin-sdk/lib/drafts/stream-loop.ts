import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { resolveTimerTimeoutMs } from "../timing/delays.js";

export interface DraftStreamLoop<T = string> {
  update: (value: T) => void;
  /** Sends what is waiting now, whatever the throttle. */
  flush: () => Promise<void>;
  stop: () => void;
  resetPending: () => void;
  resetThrottleWindow: () => void;
  waitForInFlight: () => Promise<void>;
  takePending: () => T;
}

export interface DraftSender<T> {
  throttleMs: number;
  /** An update that comes during a send waits for the next window, and not just for that send. */
  coalesceInFlight?: boolean;
  /** False means that it was not sent, and is to be kept. */
  sendOrEditStreamMessage: (value: T) => Promise<void | boolean>;
  /** For values that are not strings. */
  emptyValue?: T;
  isEmpty?: (value: T) => boolean;
}

const logFailure = (error: unknown): void =>
  createSubsystemLogger("channels").warn(`A draft could not be updated: ${formatErrorMessage(error)}`);

/** Keeps a message up to date with the newest value: one send at a time, and at most one in each window. */
export const createDraftStreamLoop = <T = string>(
  params: DraftSender<T> & { isStopped: () => boolean; onBackgroundFlushError?: (error: unknown) => void },
): DraftStreamLoop<T> => {
  const { isStopped, isEmpty = (value) => typeof value === "string" && value.trim() === "" } = params;
  const empty = ("emptyValue" in params ? params.emptyValue : "") as T;
  const throttleMs = resolveTimerTimeoutMs(params.throttleMs, 0, 0);
  let pending = empty;
  let sentAt = -Infinity;
  let timer: NodeJS.Timeout | undefined;
  let inFlight: Promise<boolean> | undefined;

  const hasPending = (): boolean => pending !== empty && !isEmpty(pending);
  const cancelTimer = (): void => {
    clearTimeout(timer);
    timer = undefined;
  };
  const takePending = (): T => {
    const value = pending;
    pending = empty;
    cancelTimer();
    return value;
  };
  const send = async (): Promise<boolean> => {
    const value = takePending();
    let sent = false;
    try {
      sent = (await params.sendOrEditStreamMessage(value)) !== false;
      return sent;
    } finally {
      if (sent) sentAt = Date.now();
      else if (!hasPending()) pending = value;
    }
  };
  const drain = async (background: boolean): Promise<void> => {
    cancelTimer();
    while (!isStopped()) {
      if (inFlight) await inFlight;
      else if (!hasPending()) return;
      else {
        inFlight = send().finally(() => {
          inFlight = undefined;
        });
        if (!(await inFlight)) return;
      }
      if (background && params.coalesceInFlight) return hasPending() ? schedule() : undefined;
    }
  };
  const inBackground = (): void => {
    drain(true)
      .catch(params.onBackgroundFlushError ?? logFailure)
      .catch(logFailure);
  };
  const schedule = (): void => {
    timer ??= setTimeout(inBackground, Math.max(0, sentAt + throttleMs - Date.now()));
  };

  return {
    update: (value) => {
      if (isStopped()) return;
      pending = value;
      if (inFlight || timer || Date.now() - sentAt < throttleMs) schedule();
      else inBackground();
    },
    flush: () => drain(false),
    stop: () => void takePending(),
    resetPending: () => {
      pending = empty;
    },
    resetThrottleWindow: () => {
      sentAt = -Infinity;
      cancelTimer();
    },
    waitForInFlight: async () => void (await inFlight),
    takePending,
  };
};
