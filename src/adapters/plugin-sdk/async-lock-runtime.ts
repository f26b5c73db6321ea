export { createAsyncLock } from "./lib/timing/keyed-queue.js";
