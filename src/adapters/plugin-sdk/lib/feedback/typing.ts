import type { Awaitable } from "../../../../domain/contract/values.js";
import { resolveIntegerOption } from "../coerce/bounds.js";
import { resolveTimerTimeoutMs } from "../timing/delays.js";

export interface TypingCallbacks {
  onReplyStart: () => Promise<void>;
  onIdle?: () => void;
  onCleanup?: () => void;
}

export interface CreateTypingCallbacksParams {
  start: () => Promise<void>;
  stop?: () => Promise<void>;
  onStartError: (error: unknown) => void;
  onStopError?: (error: unknown) => void;
  /** 3 s by default. 0 sends the indicator once. */
  keepaliveIntervalMs?: number;
  /** 2 by default. */
  maxConsecutiveFailures?: number;
  /** 60 s by default. 0 is no limit. */
  maxDurationMs?: number;
}

/** A tick is skipped while the one before it is still running. */
export const createTypingKeepaliveLoop = (params: { intervalMs: number; onTick: () => Awaitable<void> }) => {
  let timer: NodeJS.Timeout | undefined;
  let ticking = false;
  const tick = async (): Promise<void> => {
    if (ticking) return;
    ticking = true;
    try {
      await params.onTick();
    } finally {
      ticking = false;
    }
  };
  return {
    tick,
    start: (): void => {
      if (params.intervalMs > 0) timer ??= setInterval(tick, resolveTimerTimeoutMs(params.intervalMs, 1)).unref();
    },
    stop: (): void => {
      clearInterval(timer);
      timer = undefined;
    },
    isRunning: (): boolean => timer !== undefined,
  };
};

/** Keeps an indicator alive for one reply. The reply never waits for the platform, and a stop is final. */
export const createTypingCallbacks = (params: CreateTypingCallbacksParams): TypingCallbacks => {
  const maxFailures = resolveIntegerOption(params.maxConsecutiveFailures, 2, { min: 1 });
  const maxDurationMs = resolveTimerTimeoutMs(params.maxDurationMs, 60_000, 0);
  let failures = 0;
  let stopped = false;
  let expiry: NodeJS.Timeout | undefined;

  const loop = createTypingKeepaliveLoop({
    intervalMs: resolveTimerTimeoutMs(params.keepaliveIntervalMs, 3000, 0),
    onTick: async () => {
      try {
        await params.start();
        failures = 0;
      } catch (error) {
        if (++failures >= maxFailures) loop.stop();
        params.onStartError(error);
      }
    },
  });

  const stop = async (): Promise<void> => {
    if (stopped) return;
    stopped = true;
    loop.stop();
    clearTimeout(expiry);
    try {
      await params.stop?.();
    } catch (error) {
      (params.onStopError ?? params.onStartError)(error);
    }
  };

  const onReplyStart = async (): Promise<void> => {
    if (stopped) return;
    failures = 0;
    clearTimeout(expiry);
    if (maxDurationMs > 0) expiry = setTimeout(stop, maxDurationMs).unref();
    loop.start();
    void loop.tick();
  };
  return { onReplyStart, onIdle: () => void stop(), onCleanup: () => void stop() };
};
