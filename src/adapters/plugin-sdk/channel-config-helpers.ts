export { buildAccountScopedDmSecurityPolicy } from "./lib/access/dm-security.js";
export * from "./lib/accounts/config-adapters.js";
export * from "./lib/accounts/config-writes.js";
export * from "./lib/accounts/dm-fields.js";
export { clearAccountFieldsFromConfigSection } from "./lib/accounts/edits.js";
export { createScopedDmSecurityResolver } from "./lib/channel-plugin/dm-security.js";
