export { PAIRING_APPROVED_MESSAGE } from "./lib/access/pairing.js";
export * from "./lib/status/credentials.js";
export { collectStatusIssuesFromLastError } from "./lib/status/issues.js";
export { buildComputedAccountStatusSnapshot, createDefaultChannelRuntimeState } from "./lib/status/snapshots.js";
export {
  buildBaseChannelStatusSummary,
  buildProbeChannelStatusSummary,
  buildTokenChannelStatusSummary,
} from "./lib/status/summaries.js";
