export * from "./lib/directory/entries.js";
