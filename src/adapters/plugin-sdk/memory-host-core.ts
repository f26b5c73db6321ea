export * from "./lib/memory/artifacts.js";
export * from "./memory-core-host-runtime-core.js";
