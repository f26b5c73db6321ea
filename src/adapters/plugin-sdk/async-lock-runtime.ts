import { KeyedAsyncQueue } from "./lib/timing/keyed-queue.js";

/** A function that runs the tasks given to it one at a time, in order. */
export const createAsyncLock = (): (<T>(task: () => Promise<T>) => Promise<T>) => {
  const queue = new KeyedAsyncQueue();
  return (task) => queue.enqueue("", task);
};
