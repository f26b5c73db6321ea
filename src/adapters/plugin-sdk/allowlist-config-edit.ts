export * from "./lib/access/list-edits.js";
export * from "./lib/access/list-overrides.js";
