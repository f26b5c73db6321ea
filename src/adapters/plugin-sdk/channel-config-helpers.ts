export * from "./lib/accounts/config-adapters.js";
export { clearAccountFieldsFromConfigSection } from "./lib/accounts/edits.js";
