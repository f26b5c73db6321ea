export type { OpenClawConfig } from "../../domain/contract/values.js";
export * from "./account-id.js";
export { resolveAccountEntry, resolveNormalizedAccountEntry } from "./lib/accounts/entries.js";
export * from "./lib/accounts/listing.js";
export * from "./lib/accounts/merge.js";
export { normalizeE164 } from "./lib/accounts/phone.js";
export { pathExists } from "./lib/files/folders.js";
export { resolveUserPath } from "./lib/files/home.js";
export { describeAccountSnapshot } from "./lib/status/snapshots.js";
