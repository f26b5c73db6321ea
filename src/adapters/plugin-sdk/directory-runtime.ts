export * from "./lib/directory/adapters.js";
export * from "./lib/directory/entries.js";
