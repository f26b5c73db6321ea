import type { Awaitable } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { isChannelProgressDraftWorkToolName } from "./lines.js";

export const DEFAULT_PROGRESS_DRAFT_INITIAL_DELAY_MS = 1500;

export interface Timers {
  setTimeoutFn?: typeof setTimeout;
  clearTimeoutFn?: typeof clearTimeout;
}

const warn = (error: unknown): void =>
  createSubsystemLogger("channels").warn(`A progress draft could not be started: ${formatErrorMessage(error)}`);

/** Starts a draft only once work has lasted a while, so that a quick answer has none. */
export const createChannelProgressDraftGate = (
  params: Timers & { onStart: () => Awaitable<void>; initialDelayMs?: number; onStartError?: (error: unknown) => void },
) => {
  const { setTimeoutFn = setTimeout, clearTimeoutFn = clearTimeout } = params;
  let turn: { workEvents: number; cancelled?: boolean; start?: Promise<void>; timer?: NodeJS.Timeout } = {
    workEvents: 0,
  };

  const stopTimer = (): void => {
    if (turn.timer) clearTimeoutFn(turn.timer);
    turn.timer = undefined;
  };
  const startNow = async (): Promise<void> => {
    const own = turn;
    if (own.cancelled) return;
    stopTimer();
    own.start ??= Promise.resolve()
      .then(params.onStart)
      .catch((error) => {
        own.start = undefined;
        throw error;
      });
    await own.start;
  };
  const hasStarted = (): boolean => turn.start !== undefined && !turn.cancelled;

  return {
    get hasStarted(): boolean {
      return hasStarted();
    },
    get workEvents(): number {
      return turn.workEvents;
    },
    /** Whether the draft has started. */
    noteWork: async (): Promise<boolean> => {
      if (turn.cancelled) return false;
      turn.workEvents++;
      const delayMs = params.initialDelayMs ?? DEFAULT_PROGRESS_DRAFT_INITIAL_DELAY_MS;
      if (turn.start) await turn.start;
      else turn.timer ??= setTimeoutFn(() => startNow().catch(params.onStartError ?? warn), delayMs);
      return hasStarted();
    },
    startNow,
    cancel: (): void => {
      stopTimer();
      turn.cancelled = true;
    },
    reset: (): void => {
      stopTimer();
      turn = { workEvents: 0 };
    },
  };
};

export const createChannelProgressWorkCounter = ({ now = Date.now }: { now?: () => number } = {}) => {
  let [toolCalls, startedAt] = [0, now()];
  return {
    noteItem: (item: {
      kind?: string;
      phase?: string;
      hideFromChannelProgress?: boolean;
      suppressChannelProgress?: boolean;
    }) => {
      if (
        item.phase === "start" &&
        item.kind !== "preamble" &&
        !item.hideFromChannelProgress &&
        !item.suppressChannelProgress
      )
        toolCalls++;
    },
    noteToolCall: (toolName?: string): void => {
      if (isChannelProgressDraftWorkToolName(toolName)) toolCalls++;
    },
    reset: (): void => {
      [toolCalls, startedAt] = [0, now()];
    },
    get toolCalls(): number {
      return toolCalls;
    },
    get elapsedSeconds(): number {
      return Math.max(1, Math.round((now() - startedAt) / 1000));
    },
  };
};
