/** Gathers a burst of messages into one turn. Within a key, batches are handed on in the order of their messages. */

import type { Awaitable, OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { asFiniteNumber } from "../coerce/numbers.js";
import { formatErrorMessage } from "../errors/format.js";
import { findHost } from "../host.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { enqueueKeyedTask } from "../timing/keyed-queue.js";
import { createDeferred } from "../timing/wait.js";

const MAX_TRACKED_KEYS = 2048;
/** Someone who never pauses is answered after this many quiet windows. */
const MAX_WINDOWS = 5;
const MAX_TIMER_MS = 2 ** 31 - 1;

const asMs = (value: unknown): number | undefined => {
  const ms = asFiniteNumber(value);
  return ms === undefined ? undefined : Math.max(0, Math.trunc(ms));
};

export const resolveInboundDebounceMs = (params: {
  cfg: OpenClawConfig;
  channel: string;
  overrideMs?: number;
}): number => {
  const { inbound } = params.cfg.messages ?? {};
  return (
    asMs(params.overrideMs) ?? asMs(getIn(inbound, ["byChannel", params.channel])) ?? asMs(inbound?.debounceMs) ?? 0
  );
};

interface AdmissionLifecycle {
  abortSignal: AbortSignal;
  onAdopted: () => Awaitable<void>;
  onDeferred: () => unknown;
  onAdoptionFinalizing: () => void;
  onFailed?: (error: unknown) => Awaitable<void>;
  onAbandoned: () => Awaitable<void>;
}

/** The key's next batch waits for `admission` alone, so it can reach a turn that is still running. */
interface Flush {
  admission: Promise<void>;
  completion: Promise<void>;
}

const createFlush = (params: {
  lifecycle?: Partial<AdmissionLifecycle>;
  dispatch: (lifecycle: AdmissionLifecycle) => Promise<void>;
}): Flush => {
  const { lifecycle: outer } = params;
  const admission = createDeferred();
  let isAdmitted = false;
  const admit = (): void => {
    isAdmitted = true;
    admission.resolve();
  };
  const lifecycle: AdmissionLifecycle = {
    ...outer,
    abortSignal: outer?.abortSignal ?? new AbortController().signal,
    onAdopted: async () => {
      await outer?.onAdopted?.();
      admit();
    },
    onDeferred: () => {
      const answer = outer?.onDeferred?.();
      if (answer !== false) admit();
      return answer;
    },
    onAdoptionFinalizing: () => outer?.onAdoptionFinalizing?.(),
    onAbandoned: async () => outer?.onAbandoned?.(),
  };
  const run = async (): Promise<void> => {
    try {
      await params.dispatch(lifecycle);
    } catch (error) {
      if (!isAdmitted) await outer?.onFailed?.(error);
      throw error;
    } finally {
      admit();
    }
  };
  return { admission: admission.promise, completion: run() };
};

export interface InboundDebounceCreateParams<T> {
  debounceMs: number;
  maxTrackedKeys?: number;
  maxWaitMs?: number | ((item: T) => number | undefined);
  buildKey: (item: T) => string | null | undefined;
  shouldDebounce?: (item: T) => boolean;
  resolveDebounceMs?: (item: T, pending?: ReadonlyArray<T>) => number | undefined;
  canAppend?: (item: T, pending: ReadonlyArray<T>) => boolean;
  /** Messages that are not held back wait for one another too. */
  serializeImmediate?: boolean;
  /** Plugins from before 2026.9 give a promise. */
  onFlush: (items: T[], create: typeof createFlush) => Flush | Awaitable<void>;
  onError?: (error: unknown, items: T[]) => void;
  onCancel?: (items: T[]) => void;
}

export interface InboundDebouncer<T> {
  /** Settles once the item is held back, or else admitted. It does not reject for a failed flush. */
  enqueue(item: T): Promise<void>;
  shouldBuffer(item: T): boolean;
  flushKey(key: string): Promise<void>;
  /** Drops what has not been handed on. */
  cancelKey(key: string): boolean;
  /** Waits for all that is held back or running. */
  drain(): Promise<void>;
}

interface Batch<T> {
  items: T[];
  deadline: number;
  timer?: NodeJS.Timeout;
  stopWatching?: () => void;
  release: () => void;
  admitted: Promise<void>;
}

export const createInboundDebouncer = <T>(params: InboundDebounceCreateParams<T>): InboundDebouncer<T> => {
  /** The batch of each key that still takes messages. */
  const gathering = new Map<string, Batch<T>>();
  const unsent = new Map<T[], string>();
  const tails = new Map<string, Promise<void>>();
  const running = new Set<Promise<unknown>>();

  const track = (work: Promise<unknown>): void => {
    running.add(work);
    void work.then(() => running.delete(work));
  };

  const report = (error: unknown, items: T[]): void => {
    try {
      if (!params.onError) throw error;
      params.onError(error, items);
    } catch (unheard) {
      createSubsystemLogger("debounce").error(`A batch of messages was not handled: ${formatErrorMessage(unheard)}`);
    }
  };

  /** Settles once the items are admitted. */
  const flush = async (items: T[], onOver?: () => void): Promise<void> => {
    const started = (async (): Promise<Partial<Flush> | void> => params.onFlush(items, createFlush))();
    const admitted = started.then((stages) => stages?.admission);
    const completed = started.then((stages) => stages?.completion);
    const over = Promise.all([admitted, completed]).catch((error) => report(error, items));
    track(over.then(onOver));
    await Promise.race([admitted.catch(() => over), over]);
  };

  /** Takes the batch's place in its key's order now, though it goes only when it is released. Drains wait for it. */
  const queue = (key: string, items: T[], released?: Promise<void>): Promise<void> => {
    unsent.set(items, key);
    const over = createDeferred();
    // A host that refuses the hold refuses the batch too, and that is reported.
    findHost()
      ?.detach(() => over.promise)
      .catch(() => {});
    const task = async (): Promise<void> => {
      await released;
      if (unsent.delete(items)) await flush(items, over.resolve);
      else over.resolve();
    };
    const admitted = enqueueKeyedTask({ tails, key, task });
    track(admitted);
    return admitted;
  };

  const close = (key: string): Promise<void> | undefined => {
    const batch = gathering.get(key);
    gathering.delete(key);
    clearTimeout(batch?.timer);
    batch?.stopWatching?.();
    batch?.release();
    return batch?.admitted;
  };

  const open = (key: string, first: T, windowMs: number): Batch<T> => {
    const { maxWaitMs } = params;
    const longest = asMs(typeof maxWaitMs === "function" ? maxWaitMs(first) : maxWaitMs) ?? windowMs * MAX_WINDOWS;
    const { promise, resolve: release } = createDeferred();
    const items: T[] = [];
    const deadline = performance.now() + Math.max(longest, windowMs);
    const batch = { items, deadline, release, admitted: queue(key, items, promise) };
    gathering.set(key, batch);
    return batch;
  };

  const windowOf = (item: T, key: string | null | undefined): number => {
    if (!key || params.shouldDebounce?.(item) === false) return 0;
    return asMs(params.resolveDebounceMs?.(item, gathering.get(key)?.items)) ?? asMs(params.debounceMs) ?? 0;
  };

  const enqueue = async (item: T): Promise<void> => {
    const key = params.buildKey(item);
    if (!key) return flush([item]);
    const pending = gathering.get(key)?.items;
    if (pending && params.canAppend?.(item, pending) === false) void close(key);
    const windowMs = windowOf(item, key);
    if (windowMs === 0) {
      void close(key);
      return tails.has(key) || params.serializeImmediate ? queue(key, [item]) : flush([item]);
    }
    if (!tails.has(key) && tails.size >= Math.max(1, params.maxTrackedKeys ?? MAX_TRACKED_KEYS))
      return queue(key, [item]);
    const batch = gathering.get(key) ?? open(key, item, windowMs);
    batch.items.push(item);
    clearTimeout(batch.timer);
    batch.timer = setTimeout(
      () => close(key),
      Math.min(windowMs, Math.max(0, batch.deadline - performance.now()), MAX_TIMER_MS),
    );
    batch.timer.unref?.();
    // A drain may be shorter than the window.
    batch.stopWatching ??= findHost()?.onDrain(() => void close(key));
  };

  return {
    enqueue,
    shouldBuffer: (item) => windowOf(item, params.buildKey(item)) > 0,
    flushKey: async (key) => close(key),
    cancelKey: (key) => {
      const dropped = [...unsent].filter(([, owner]) => owner === key).map(([items]) => items);
      for (const items of dropped) unsent.delete(items);
      void close(key);
      for (const items of dropped) params.onCancel?.(items);
      return dropped.length > 0;
    },
    drain: async () => {
      while (running.size > 0) await Promise.all(running);
    },
  };
};

export const createChannelInboundDebouncer = <T>(
  params: Omit<InboundDebounceCreateParams<T>, "debounceMs"> & {
    cfg: OpenClawConfig;
    channel: string;
    debounceMsOverride?: number;
  },
): { debounceMs: number; debouncer: InboundDebouncer<T> } => {
  const debounceMs = resolveInboundDebounceMs({ ...params, overrideMs: params.debounceMsOverride });
  return { debounceMs, debouncer: createInboundDebouncer({ ...params, debounceMs }) };
};
