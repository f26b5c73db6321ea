export * from "./lib/memory/artifacts.js";
export * from "./lib/memory/runtime-core.js";
