/** The channel helpers that plugins of early 2026 take from the root import. */
import { functionsOf, recordsOf, schemasOf } from "./late.js";

export type { RuntimeEnv } from "../../../../domain/contract/channels.js";
export type { ChunkMode } from "../../../../domain/messaging/chunk-settings.js";
export type {
  GroupToolPolicyBySenderConfig,
  GroupToolPolicyConfig,
} from "../../../../domain/messaging/group-scopes.js";
// A string, a number or a class cannot be made late. These files are small.
export { isSilentReplyText, SILENT_REPLY_TOKEN } from "../../../../domain/messaging/tokens.js";
export type { AllowlistMatch } from "../access/allow-lists.js";
export { PAIRING_APPROVED_MESSAGE } from "../access/pairing.js";
export type { DmPolicy, GroupPolicy } from "../access/types.js";
export {
  buildPendingHistoryContextFromMap,
  clearHistoryEntries,
  clearHistoryEntriesIfEnabled,
  DEFAULT_GROUP_HISTORY_LIMIT,
  evictOldHistoryKeys,
  type HistoryEntry,
  recordPendingHistoryEntryIfEnabled,
  recordPendingHistoryEntryIfEnabled as recordPendingHistoryEntry,
} from "../inbound/history.js";
export type { NormalizedLocation } from "../inbound/location.js";
export { detectMime, loadOutboundMediaFromUrl, loadWebMedia } from "../media/lazy.js";
export type { PollInput } from "../media/polls.js";
export {
  buildHostnameAllowlistPolicyFromSuffixAllowlist,
  isHttpsUrlAllowedByHostnameSuffixAllowlist,
  normalizeHostnameSuffixAllowlist,
  SsrFBlockedError,
  type SsrFPolicy,
} from "../network/policy.js";
export type { ChatType } from "../routing/session-keys.js";
export type { OutboundReplyPayload } from "../text/payloads/content.js";

export const {
  BlockStreamingCoalesceSchema,
  DmConfigSchema,
  DmPolicySchema,
  GroupPolicySchema,
  MarkdownConfigSchema,
  MarkdownTableModeSchema,
  SecretInputSchema,
  ToolPolicySchema,
} = schemasOf<typeof import("../config-schema/settings.js")>("../config-schema/settings.js");
export const { TtsAutoSchema, TtsConfigSchema, TtsModeSchema, TtsProviderSchema } =
  schemasOf<typeof import("../config-schema/features.js")>("../config-schema/features.js");

export const { ReplyRuntimeConfigSchemaShape } =
  recordsOf<typeof import("../config-schema/settings.js")>("../config-schema/settings.js");
export const { DM_GROUP_ACCESS_REASON } = recordsOf<typeof import("../access/decisions.js")>("../access/decisions.js");
export const { GROUP_POLICY_BLOCKED_LABEL } = recordsOf<typeof import("../access/runtime-group-policy.js")>(
  "../access/runtime-group-policy.js",
);

export const {
  formatAllowFromLowercase,
  formatAllowlistMatchMeta,
  isNormalizedSenderAllowed,
  resolveAllowlistMatchByCandidates,
  resolveAllowlistMatchSimple,
} = functionsOf<typeof import("../access/allow-lists.js")>("../access/allow-lists.js");
export const { resolveDmGroupAccessDecision, resolveDmGroupAccessWithCommandGate, resolveDmGroupAccessWithLists } =
  functionsOf<typeof import("../access/decisions.js")>("../access/decisions.js");
export const { mergeAllowlist, summarizeMapping } =
  functionsOf<typeof import("../access/lookups.js")>("../access/lookups.js");
export const { resolveMentionGating, resolveMentionGatingWithBypass } =
  functionsOf<typeof import("../access/mention-gate.js")>("../access/mention-gate.js");
export const { createScopedPairingAccess, formatPairingApproveHint, issuePairingChallenge } =
  functionsOf<typeof import("../access/pairing.js")>("../access/pairing.js");
export const {
  resolveAllowlistProviderRuntimeGroupPolicy,
  resolveDefaultGroupPolicy,
  resolveOpenProviderRuntimeGroupPolicy,
  warnMissingProviderGroupPolicyFallbackOnce,
} = functionsOf<typeof import("../access/runtime-group-policy.js")>("../access/runtime-group-policy.js");
export const { resolveToolsBySender } = functionsOf<typeof import("../../../../domain/messaging/group-scopes.js")>(
  "../../../../domain/messaging/group-scopes.js",
);
export const { readStoreAllowFromForDmPolicy, resolveEffectiveAllowFromLists } =
  functionsOf<typeof import("../access/sources.js")>("../access/sources.js");
export const { formatTrimmedAllowFromEntries } = functionsOf<typeof import("../accounts/config-adapters.js")>(
  "../accounts/config-adapters.js",
);
export const { clearAccountEntryFields, deleteAccountFromConfigSection, setAccountEnabledInConfigSection } =
  functionsOf<typeof import("../accounts/edits.js")>("../accounts/edits.js");
export const { createAccountListHelpers, listConfiguredAccountIds } =
  functionsOf<typeof import("../accounts/listing.js")>("../accounts/listing.js");
export const { resolveAccountWithDefaultFallback } =
  functionsOf<typeof import("../accounts/merge.js")>("../accounts/merge.js");
export const { normalizeE164 } = functionsOf<typeof import("../accounts/phone.js")>("../accounts/phone.js");
export const { resolveChannelAccountConfigBasePath } =
  functionsOf<typeof import("../accounts/section.js")>("../accounts/section.js");
export const { getChatChannelMeta } =
  functionsOf<typeof import("../channel-plugin/meta.js")>("../channel-plugin/meta.js");
export const { createLoggerBackedRuntime } =
  functionsOf<typeof import("../channel-plugin/monitor.js")>("../channel-plugin/monitor.js");
export const { normalizeStringEntries: normalizeAllowFrom } =
  functionsOf<typeof import("../coerce/lists.js")>("../coerce/lists.js");
export const { resolveControlCommandGate } = functionsOf<typeof import("../commands/gate.js")>("../commands/gate.js");
export const {
  resolveDirectDmAuthorizationOutcome,
  resolveSenderCommandAuthorization,
  resolveSenderCommandAuthorizationWithRuntime,
} = functionsOf<typeof import("../commands/senders.js")>("../commands/senders.js");
export const { requireOpenAllowFrom } =
  functionsOf<typeof import("../config-schema/dm-rules.js")>("../config-schema/dm-rules.js");
export const { removeAckReactionAfterReply, resolveAckReaction, shouldAckReaction, shouldAckReactionForWhatsApp } =
  functionsOf<typeof import("../feedback/ack.js")>("../feedback/ack.js");
export const { logAckFailure, logTypingFailure, missingTargetError } =
  functionsOf<typeof import("../feedback/failures.js")>("../feedback/failures.js");
export const { createTypingCallbacks } = functionsOf<typeof import("../feedback/typing.js")>("../feedback/typing.js");
export const { acquireFileLock, withFileLock } = functionsOf<typeof import("../files/lock.js")>("../files/lock.js");
export const { logInboundDrop } = functionsOf<typeof import("../inbound/drops.js")>("../inbound/drops.js");
export const { formatInboundFromLabel } =
  functionsOf<typeof import("../inbound/envelope.js")>("../inbound/envelope.js");
export const { formatLocationText, toLocationContext } =
  functionsOf<typeof import("../inbound/location.js")>("../inbound/location.js");
export const {
  createInboundEnvelopeBuilder,
  resolveInboundRouteEnvelopeBuilder,
  resolveInboundRouteEnvelopeBuilderWithRuntime,
} = functionsOf<typeof import("../inbound/route-envelope.js")>("../inbound/route-envelope.js");
export const { recordInboundSession } = functionsOf<typeof import("../inbound/sessions.js")>("../inbound/sessions.js");
export const { keepHttpServerTaskAlive, waitUntilAbort } =
  functionsOf<typeof import("../lifecycle/account.js")>("../lifecycle/account.js");
export const { buildAgentMediaPayload } =
  functionsOf<typeof import("../media/agent-payload.js")>("../media/agent-payload.js");
export const { resolveChannelMediaMaxBytes } = functionsOf<typeof import("../media/limits.js")>("../media/limits.js");
export const { extensionForMime } = functionsOf<typeof import("../media/mime.js")>("../media/mime.js");
export const { getDefaultMediaLocalRoots } = functionsOf<typeof import("../media/roots.js")>("../media/roots.js");
export const { extractOriginalFilename } = functionsOf<typeof import("../media/store.js")>("../media/store.js");
export const { isBlockedHostnameOrIp, isPrivateIpAddress } =
  functionsOf<typeof import("../network/addresses.js")>("../network/addresses.js");
export const { fetchWithSsrFGuard } =
  functionsOf<typeof import("../network/guarded-fetch.js")>("../network/guarded-fetch.js");
export const { createReplyPrefixContext, createReplyPrefixOptions } =
  functionsOf<typeof import("../outbound/prefix.js")>("../outbound/prefix.js");
export const { buildAgentSessionKey, resolveThreadSessionKeys } =
  functionsOf<typeof import("../routing/session-keys.js")>("../routing/session-keys.js");
export const { formatDocsLink } = functionsOf<typeof import("../setup/docs-link.js")>("../setup/docs-link.js");
export const { addWildcardAllowFrom, mergeAllowFromEntries } =
  functionsOf<typeof import("../setup/entries.js")>("../setup/entries.js");
export const { formatResolvedUnresolvedNote } = functionsOf<typeof import("../setup/notes.js")>("../setup/notes.js");
export const { promptAccountId, promptChannelAccessConfig } =
  functionsOf<typeof import("../setup/questions.js")>("../setup/questions.js");
export const { promptSingleChannelSecretInput } =
  functionsOf<typeof import("../setup/secrets.js")>("../setup/secrets.js");
export const { applyAccountNameToChannelSection, migrateBaseNameToDefaultAccount } =
  functionsOf<typeof import("../setup/sections.js")>("../setup/sections.js");
export const { createPersistentDedupe } = functionsOf<typeof import("../state/persistent-dedupe.js")>(
  "../state/persistent-dedupe.js",
);
export const { collectStatusIssuesFromLastError } =
  functionsOf<typeof import("../status/issues.js")>("../status/issues.js");
export const { buildBaseAccountStatusSnapshot, createDefaultChannelRuntimeState } =
  functionsOf<typeof import("../status/snapshots.js")>("../status/snapshots.js");
export const { buildBaseChannelStatusSummary, buildProbeChannelStatusSummary, buildTokenChannelStatusSummary } =
  functionsOf<typeof import("../status/summaries.js")>("../status/summaries.js");
export const {
  isAllowedParsedChatSender,
  parseChatAllowTargetPrefixes,
  parseChatTargetPrefixesOrThrow,
  resolveServicePrefixedAllowTarget,
  resolveServicePrefixedTarget,
} = functionsOf<typeof import("../targets/chats.js")>("../targets/chats.js");
export const {
  buildChannelKeyCandidates,
  normalizeChannelSlug,
  resolveChannelEntryMatch,
  resolveChannelEntryMatchWithFallback,
  resolveNestedAllowlistDecision,
} = functionsOf<typeof import("../targets/entries.js")>("../targets/entries.js");
export const { stripMarkdown } = functionsOf<typeof import("../text/markdown/strip.js")>("../text/markdown/strip.js");
export const { chunkTextForOutbound } =
  functionsOf<typeof import("../text/outbound-chunks.js")>("../text/outbound-chunks.js");
export const { createNormalizedOutboundDeliverer, normalizeOutboundReplyPayload, resolveOutboundMediaUrls } =
  functionsOf<typeof import("../text/payloads/content.js")>("../text/payloads/content.js");
export const { buildMediaPayload } = functionsOf<typeof import("../text/payloads/media-fields.js")>(
  "../text/payloads/media-fields.js",
);
export const { formatTextWithAttachmentLinks, sendMediaWithLeadingCaption } =
  functionsOf<typeof import("../text/payloads/send.js")>("../text/payloads/send.js");
export const { extractToolSend } =
  functionsOf<typeof import("../tools/channel-actions.js")>("../tools/channel-actions.js");
export const { isDangerousNameMatchingEnabled } =
  functionsOf<typeof import("../accounts/name-matching.js")>("../accounts/name-matching.js");
export const { isTruthyEnvValue, isWSL2Sync } =
  functionsOf<typeof import("../../runtime-env.js")>("../../runtime-env.js");
export const { normalizeAgentId } = functionsOf<typeof import("../../../../domain/messaging/agent-ids.js")>(
  "../../../../domain/messaging/agent-ids.js",
);
