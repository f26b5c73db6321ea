export {
  countOutboundMedia,
  createNormalizedOutboundDeliverer,
  hasOutboundMedia,
  hasOutboundReplyContent,
  hasOutboundText,
  isNumericTargetId,
  normalizeOutboundReplyPayload,
  type OutboundReplyPayload,
  type ReplyPayload,
  type ReplyPayloadTtsSupplement,
  resolveOutboundMediaUrls,
  resolveOutboundMediaUrls as resolvePayloadMediaUrls,
  resolveSendableOutboundReplyParts,
  type SendableOutboundReplyParts,
} from "./lib/text/payloads/content.js";
export * from "./lib/text/payloads/kinds.js";
export * from "./lib/text/payloads/media-fields.js";
export * from "./lib/text/payloads/send.js";
