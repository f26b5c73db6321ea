export {
  buildAgentMainSessionKey,
  DEFAULT_MAIN_KEY,
  normalizeAgentId,
  normalizeAgentId as sanitizeAgentId,
  normalizeMainKey,
} from "../../domain/messaging/agent-ids.js";
export { DEFAULT_ACCOUNT_ID, normalizeAccountId, normalizeOptionalAccountId } from "./account-id.js";
export { resolveAccountEntry } from "./lib/accounts/entries.js";
export { listBoundAccountIds, resolveDefaultAgentBoundAccountId } from "./lib/routing/bindings.js";
export * from "./lib/routing/channel-names.js";
export * from "./lib/routing/route.js";
export {
  buildAgentSessionKey,
  buildGroupHistoryKey,
  type ChatType as RoutePeerKind,
  isAcpSessionKey,
  isCronSessionKey,
  isIncognitoSessionKey,
  isSubagentSessionKey,
  normalizeAgentIdStrict,
  normalizeOutboundThreadId,
  parseAgentSessionKey,
  parseThreadSessionSuffix,
  type RoutePeer,
  resolveAgentIdFromSessionKey,
  resolveThreadSessionKeys,
} from "./lib/routing/session-keys.js";
