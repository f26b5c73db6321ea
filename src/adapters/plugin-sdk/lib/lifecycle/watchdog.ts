import type { RuntimeEnv } from "../../../../domain/contract/channels.js";
import { clampNumber } from "../coerce/bounds.js";
import { resolveTimerTimeoutMs } from "../timing/delays.js";

export interface StallWatchdogTimeoutMeta {
  idleMs: number;
  timeoutMs: number;
}

export interface ArmableStallWatchdog {
  arm: (atMs?: number) => void;
  touch: (atMs?: number) => void;
  disarm: () => void;
  stop: () => void;
  isArmed: () => boolean;
}

/** Reports once that an armed transport has been quiet for too long, and is then disarmed. */
export const createArmableStallWatchdog = (params: {
  label: string;
  timeoutMs: number;
  checkIntervalMs?: number;
  abortSignal?: AbortSignal;
  runtime?: RuntimeEnv;
  onTimeout: (meta: StallWatchdogTimeoutMeta) => void;
}): ArmableStallWatchdog => {
  const { abortSignal } = params;
  const timeoutMs = resolveTimerTimeoutMs(params.timeoutMs, 1);
  let state: "armed" | "disarmed" | "stopped" = "disarmed";
  let heardAt = Date.now();

  const check = (): void => {
    const idleMs = Date.now() - heardAt;
    if (state !== "armed" || idleMs < timeoutMs) return;
    state = "disarmed";
    params.runtime?.error(`[${params.label}] nothing was heard for ${idleMs} ms; the limit is ${timeoutMs} ms`);
    params.onTimeout({ idleMs, timeoutMs });
  };
  const everyMs = resolveTimerTimeoutMs(params.checkIntervalMs, clampNumber(timeoutMs / 6, 250, 5000), 100);
  const timer = setInterval(check, everyMs).unref();
  const stop = (): void => {
    state = "stopped";
    clearInterval(timer);
    abortSignal?.removeEventListener("abort", stop);
  };
  if (abortSignal?.aborted) stop();
  else abortSignal?.addEventListener("abort", stop);

  const touch = (atMs = Date.now()): void => {
    heardAt = atMs;
  };
  return {
    arm: (atMs) => {
      touch(atMs);
      if (state === "disarmed") state = "armed";
    },
    touch,
    disarm: () => {
      if (state === "armed") state = "disarmed";
    },
    stop,
    isArmed: () => state === "armed",
  };
};
