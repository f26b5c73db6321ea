export { createLoggerBackedRuntime } from "./lib/channel-plugin/monitor.js";
export * from "./runtime-env.js";
