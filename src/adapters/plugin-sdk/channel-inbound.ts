export {
  type InboundImplicitMentionKind,
  type InboundMentionDecision,
  type InboundMentionFacts,
  type InboundMentionPolicy,
  implicitMentionKindWhen,
  type ResolveInboundMentionDecisionParams,
  resolveInboundMentionDecision,
  resolveMentionGating,
  resolveMentionGatingWithBypass,
} from "./lib/access/mention-gate.js";
export {
  type BuildMentionRegexesOptions,
  buildMentionRegexes,
  matchesMentionPatterns,
  matchesMentionWithExplicit,
  normalizeMentionText,
  type ResolveMentionPatternPolicyParams,
  resolveMentionPatternPolicy,
} from "./lib/access/mention-patterns.js";
export {
  createPreCryptoDirectDmAuthorizer,
  type ResolvedInboundDirectDmAccess,
  resolveInboundDirectDmAccessWithRuntime,
} from "./lib/commands/senders.js";
export * from "./lib/inbound/bot-loops.js";
export * from "./lib/inbound/build-context.js";
export { buildChannelInboundEventContext as buildChannelTurnContext } from "./lib/inbound/build-context.js";
export * from "./lib/inbound/classify.js";
export {
  type CommandTurnContext,
  createCommandTurnContext,
  isAuthorizedTextSlashCommandTurn,
  isExplicitCommandTurn,
  isNativeCommandTurn,
  isTextSlashCommandTurn,
} from "./lib/inbound/command-turn.js";
export * from "./lib/inbound/debounce.js";
export * from "./lib/inbound/drops.js";
export * from "./lib/inbound/envelope.js";
export type { FinalizedMsgContext as BuiltChannelInboundEventContext } from "./lib/inbound/finalize.js";
export * from "./lib/inbound/group-threads.js";
export * from "./lib/inbound/guard-policy.js";
export * from "./lib/inbound/location.js";
export {
  buildChannelInboundMediaPayload,
  buildChannelInboundMediaPayload as buildChannelTurnMediaPayload,
  type ChannelInboundMediaInput,
  type ChannelInboundMediaPayload,
  type InboundMediaFacts,
  toHistoryMediaEntries,
  toInboundMediaFacts,
} from "./lib/inbound/media-facts.js";
export * from "./lib/inbound/media-metadata.js";
export * from "./lib/inbound/media-text.js";
export * from "./lib/inbound/path-roots.js";
export {
  type ChannelInboundEnvelopeInput,
  createChannelInboundEnvelopeBuilder,
  resolveChannelInboundRouteEnvelope,
  resolveInboundSessionEnvelopeContext,
} from "./lib/inbound/route-envelope.js";
export * from "./lib/inbound/run.js";
export { recordDroppedChannelInboundHistory as recordDroppedChannelTurnHistory } from "./lib/inbound/run.js";
export * from "./lib/inbound/should-debounce.js";
export {
  filterChannelInboundQuoteContext,
  filterChannelInboundSupplementalContext,
  filterChannelInboundSupplementalContext as filterChannelTurnSupplementalContext,
  resolveChannelInboundSupplementalContext,
  resolveInboundSupplementalSenderAllowed,
  type SupplementalContextFacts,
} from "./lib/inbound/supplemental.js";
export {
  type AssembledInboundReply,
  type ChannelInboundTurnPlan,
  type ChannelTurnRecordOptions,
  dispatchChannelInboundReply,
  dispatchChannelInboundTurn,
  type InboundReplyDispatchResult,
  type PreparedInboundReply,
  runPreparedInboundReply,
} from "./lib/inbound/turn.js";
export {
  dispatchInboundDirectDm,
  dispatchInboundDirectDm as dispatchInboundDirectDmWithRuntime,
} from "./lib/inbound/turn-with-base.js";
export { dispatchReplyFromConfigWithSettledDispatcher } from "./lib/replies/dispatch.js";
export type { DurableInboundReplyDeliveryParams } from "./lib/replies/durable.js";
export {
  type ChannelPartialDeliveryError,
  createAcceptedChannelDeliveryResult,
  createChannelPartialDeliveryError,
  hasFinalInboundReplyDispatch,
  hasVisibleInboundReplyDispatch,
  isChannelPartialDeliveryError,
  readAgentRunTerminalOutcome,
  resolveInboundReplyDispatchCounts,
} from "./lib/replies/results.js";
export { normalizeOutboundLocation, type OutboundLocation } from "./lib/text/payloads/location.js";
