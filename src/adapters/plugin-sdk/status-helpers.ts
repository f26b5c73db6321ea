export type { ChannelAccountSnapshot, ChannelStatusIssue } from "../../domain/contract/channels.js";
export { isRecord } from "./lib/coerce/records.js";
export { normalizeOptionalString as asString } from "./lib/coerce/strings.js";
export {
  type AccountStatusSnapshot,
  appendMatchMetadata,
  collectIssuesForEnabledAccounts,
  collectStatusIssuesFromLastError,
  createDependentCredentialStatusIssueCollector,
  formatMatchMetadata,
  readAccountStatusSnapshot,
  resolveEnabledConfiguredAccountId,
  standardDmPolicyOpenIssue,
  standardNotConfiguredIssue,
} from "./lib/status/issues.js";
export * from "./lib/status/reaction-level.js";
export {
  buildBaseAccountStatusSnapshot,
  buildComputedAccountStatusSnapshot,
  buildRuntimeAccountStatusSnapshot,
  createAsyncComputedAccountStatusAdapter,
  createComputedAccountStatusAdapter,
  createDefaultChannelRuntimeState,
} from "./lib/status/snapshots.js";
export {
  buildBaseChannelStatusSummary,
  buildProbeChannelStatusSummary,
  buildTokenChannelStatusSummary,
  buildWebhookChannelStatusSummary,
} from "./lib/status/summaries.js";
