export { createAccountListHelpers, hasConfiguredAccountValue } from "./lib/accounts/listing.js";
export { createAccountActionGate, mergeAccountConfig, resolveMergedAccountConfig } from "./lib/accounts/merge.js";
export { resolveChannelMediaMaxBytes } from "./lib/media/limits.js";
export { describeAccountSnapshot, describeWebhookAccountSnapshot } from "./lib/status/snapshots.js";
