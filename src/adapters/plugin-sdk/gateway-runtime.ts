export * from "./lib/lifecycle/status-patches.js";
export { isLoopbackHost } from "./lib/network/addresses.js";
