export * from "./lib/lifecycle/account.js";
export * from "./lib/lifecycle/run-queue.js";
export * from "./lib/lifecycle/watchdog.js";
