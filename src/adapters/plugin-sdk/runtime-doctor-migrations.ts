/** Channels build these as they load. Chela itself rewrites no config with them. */
export { normalizeLegacyDmAliases } from "./lib/accounts/dm-fields.js";
export { asNullableRecord as asObjectRecord } from "./lib/coerce/records.js";
export * from "./lib/doctor/aliases.js";
export * from "./lib/doctor/entries.js";
export * from "./lib/network/legacy-opt-in.js";
