export * from "./lib/memory/runtime-core.js";
