export * from "./lib/providers/selection.js";
