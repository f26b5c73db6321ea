export interface KeyedAsyncQueueHooks {
  onEnqueue?: () => void;
  onSettle?: () => void;
}

/** Runs `task` once those before it under `key` have settled, well or badly. An idle key leaves nothing in `tails`. */
export const enqueueKeyedTask = <T>(params: {
  tails: Map<string, Promise<void>>;
  key: string;
  task: () => Promise<T>;
  hooks?: KeyedAsyncQueueHooks;
}): Promise<T> => {
  const { tails, key, task, hooks } = params;
  hooks?.onEnqueue?.();
  const run = (): Promise<T> => task();
  const result = (tails.get(key) ?? Promise.resolve()).then(run, run).finally(() => hooks?.onSettle?.());
  const release = (): void => {
    if (tails.get(key) === tail) tails.delete(key);
  };
  const tail = result.then(release, release);
  tails.set(key, tail);
  return result;
};

/** Tasks with one key run in order. Tasks with different keys overlap. */
export class KeyedAsyncQueue {
  readonly #tails = new Map<string, Promise<void>>();

  enqueue<T>(key: string, task: () => Promise<T>, hooks?: KeyedAsyncQueueHooks): Promise<T> {
    return enqueueKeyedTask({ tails: this.#tails, key, task, hooks });
  }

  /** @deprecated The queue's storage is its own affair. */
  getTailMapForTesting(): Map<string, Promise<void>> {
    return this.#tails;
  }
}

/** A function that runs the tasks given to it one at a time, in order. */
export const createAsyncLock = (): (<T>(task: () => Promise<T>) => Promise<T>) => {
  const queue = new KeyedAsyncQueue();
  return (task) => queue.enqueue("", task);
};
