export { normalizeChannelId } from "./lib/targets/channel-id.js";
export {
  type ChatSenderAllowParams,
  type ChatTargetPrefixesParams,
  createAllowedChatSenderMatcher,
  type ParsedChatAllowTarget,
  type ParsedChatTarget,
  parseChatAllowTargetPrefixes,
  parseChatTargetPrefixesOrThrow,
  resolveServicePrefixedAllowTarget,
  resolveServicePrefixedChatTarget,
  resolveServicePrefixedOrChatAllowTarget,
  resolveServicePrefixedTarget,
  type ServicePrefix,
} from "./lib/targets/chats.js";
export * from "./lib/targets/entries.js";
export {
  buildMessagingTarget,
  buildUnresolvedTargetResults,
  ensureTargetId,
  type MessagingTarget,
  type MessagingTargetKind,
  type MessagingTargetParseOptions,
  normalizeTargetId,
  parseAtUserTarget,
  parseMentionPrefixOrAtUserTarget,
  parseTargetMention,
  parseTargetPrefix,
  parseTargetPrefixes,
  requireTargetKind,
  resolveTargetsWithOptionalToken,
} from "./lib/targets/messaging.js";
