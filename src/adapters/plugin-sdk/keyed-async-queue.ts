export { enqueueKeyedTask, KeyedAsyncQueue, type KeyedAsyncQueueHooks } from "./lib/timing/keyed-queue.js";
