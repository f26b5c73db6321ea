export { normalizeStringEntries, normalizeStringEntriesLower } from "./lib/coerce/lists.js";
export * from "./lib/coerce/slugs.js";
