import { KeyedAsyncQueue } from "../timing/keyed-queue.js";

interface RunStatePatch {
  busy?: boolean;
  activeRuns?: number;
  lastRunActivityAt?: number | null;
  activeRunStartedAt?: number | null;
}

interface RunStateParams {
  setStatus?: (patch: RunStatePatch) => void;
  abortSignal?: AbortSignal;
  heartbeatMs?: number;
  now?: () => number;
}

/** Keeps an account's status told of its runs: at each start and end, and each minute in between. */
export const createRunStateMachine = ({ setStatus, abortSignal, heartbeatMs, now = Date.now }: RunStateParams) => {
  let active = abortSignal?.aborted !== true;
  let activeRuns = 0;
  let heartbeat: NodeJS.Timeout | undefined;

  const publish = (): void => setStatus?.({ activeRuns, busy: activeRuns > 0, lastRunActivityAt: now() });
  const rest = (): void => {
    clearInterval(heartbeat);
    heartbeat = undefined;
  };
  const deactivate = (): void => {
    active = false;
    rest();
    abortSignal?.removeEventListener("abort", deactivate);
  };
  const count = (change: number): void => {
    activeRuns = Math.max(0, activeRuns + change);
    if (!active) return;
    if (activeRuns === 0) rest();
    else heartbeat ??= setInterval(publish, heartbeatMs ?? 60_000).unref();
    publish();
  };

  if (active) {
    abortSignal?.addEventListener("abort", deactivate);
    // The status may still show the runs of the account's last start.
    setStatus?.({ activeRuns: 0, busy: false });
  }
  return { isActive: () => active, onRunStart: () => count(1), onRunEnd: () => count(-1), deactivate };
};

export interface ChannelRunQueueTaskContext {
  lifecycleSignal?: AbortSignal;
}

export interface ChannelRunQueue {
  enqueue: (key: string, task: (context: ChannelRunQueueTaskContext) => Promise<void>) => void;
  /** Tasks that have not started never will. */
  deactivate: () => void;
}

export type ChannelRunQueueParams = Pick<RunStateParams, "setStatus" | "abortSignal"> & {
  onError?: (error: unknown) => void;
};

/** Tasks with one key run in order. A failure goes to `onError`, and stops nothing. */
export const createChannelRunQueue = ({ setStatus, abortSignal, onError }: ChannelRunQueueParams): ChannelRunQueue => {
  const queue = new KeyedAsyncQueue();
  const running = new Set<{ startedAt: number }>();
  const state = createRunStateMachine({
    abortSignal,
    setStatus: (patch) => setStatus?.({ ...patch, activeRunStartedAt: [...running][0]?.startedAt ?? null }),
  });
  const enqueue: ChannelRunQueue["enqueue"] = (key, task) => {
    const work = async (): Promise<void> => {
      if (!state.isActive()) return;
      const run = { startedAt: Date.now() };
      running.add(run);
      try {
        state.onRunStart();
        await task({ lifecycleSignal: abortSignal });
      } finally {
        running.delete(run);
        state.onRunEnd();
      }
    };
    // If the reporter itself throws, nobody is left to tell.
    queue
      .enqueue(key, work)
      .catch(onError)
      .catch(() => {});
  };
  return { enqueue, deactivate: state.deactivate };
};
