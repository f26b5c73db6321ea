export { logAckFailure, logTypingFailure } from "./lib/feedback/failures.js";
export * from "./lib/feedback/typing.js";
export * from "./lib/lifecycle/account.js";
export { type ChannelRunQueue, createChannelRunQueue } from "./lib/lifecycle/run-queue.js";
export * from "./lib/outbound/capabilities.js";
export { type OutboundIdentity, resolveAgentOutboundIdentity } from "./lib/outbound/identity.js";
export * from "./lib/outbound/message-adapter.js";
export {
  createChannelReplyPipeline as createChannelMessageReplyPipeline,
  resolveChannelSourceReplyDeliveryMode as resolveChannelMessageSourceReplyDeliveryMode,
} from "./lib/outbound/pipeline.js";
export { createReplyPrefixContext, createReplyPrefixOptions } from "./lib/outbound/prefix.js";
export {
  createMessageReceiptFromOutboundResults,
  createPreviewMessageReceipt,
  listMessageReceiptPlatformIds,
  type MessageReceipt,
  type MessageReceiptPart,
  type MessageReceiptPartKind,
  type MessageReceiptSourceResult,
  resolveMessageReceiptPrimaryId,
} from "./lib/outbound/receipts.js";
