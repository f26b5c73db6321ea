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
  normalizeMentionText,
  type ResolveMentionPatternPolicyParams,
  resolveMentionPatternPolicy,
} from "./lib/access/mention-patterns.js";
export { CURRENT_MESSAGE_MARKER } from "./lib/inbound/history.js";
