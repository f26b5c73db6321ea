export * from "./lib/lifecycle/status-patches.js";
