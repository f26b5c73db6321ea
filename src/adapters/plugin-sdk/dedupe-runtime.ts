export * from "./lib/state/dedupe-cache.js";
