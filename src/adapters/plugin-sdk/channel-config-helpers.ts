export * from "./lib/accounts/config-adapters.js";
export * from "./lib/accounts/config-writes.js";
export * from "./lib/accounts/dm-fields.js";
export { clearAccountFieldsFromConfigSection } from "./lib/accounts/edits.js";
