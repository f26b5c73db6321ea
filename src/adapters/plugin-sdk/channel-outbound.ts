export type {
  ChannelIngressQueueClaim,
  ChannelIngressQueueClaimRef,
  ChannelIngressQueueRecord,
} from "../../domain/contract/ingress-queue.js";
export type { ChannelIngressQueue } from "../../domain/contract/state.js";
export * from "./lib/drafts/controls.js";
export {
  defineFinalizableLivePreviewAdapter,
  deliverFinalizableLivePreview,
  deliverWithFinalizableLivePreviewAdapter,
  type FinalizableLivePreviewAdapter,
  type LivePreviewDeliveryResult,
  type LivePreviewFinalizerDraft,
  type LivePreviewFinalizerResult,
} from "./lib/drafts/final-delivery.js";
export * from "./lib/drafts/final-text.js";
export * from "./lib/drafts/live-preview.js";
export * from "./lib/drafts/live-state.js";
export * from "./lib/drafts/settings.js";
export { createDraftStreamLoop, type DraftStreamLoop } from "./lib/drafts/stream-loop.js";
export { logAckFailure, logTypingFailure } from "./lib/feedback/failures.js";
export * from "./lib/feedback/typing.js";
export {
  DEFAULT_INGRESS_ADOPTION_STALL_MS,
  type DeliveryOutcome as ChannelIngressMonitorDeliveryResult,
} from "./lib/ingress-queue/delivery.js";
export {
  type ChannelIngressDrain,
  createChannelIngressDrain,
  INGRESS_CLAIM_PROCESS_ID,
  processPidFromOwnerId,
} from "./lib/ingress-queue/drain.js";
export * from "./lib/ingress-queue/errors.js";
export * from "./lib/ingress-queue/journal.js";
export { bindIngressLifecycleToReplyOptions } from "./lib/ingress-queue/lifecycle.js";
export * from "./lib/ingress-queue/monitor.js";
export type { ChannelIngressMonitorLifecycle } from "./lib/ingress-queue/monitor-options.js";
export * from "./lib/ingress-queue/receive-context.js";
export {
  DEFAULT_INGRESS_RETRY_DEAD_LETTER_MIN_AGE_MS,
  DEFAULT_INGRESS_RETRY_MAX_ATTEMPTS,
} from "./lib/ingress-queue/retries.js";
export * from "./lib/lifecycle/account.js";
export { type ChannelRunQueue, createChannelRunQueue } from "./lib/lifecycle/run-queue.js";
export * from "./lib/outbound/adapter-parts.js";
export * from "./lib/outbound/batch-send.js";
export * from "./lib/outbound/capabilities.js";
export * from "./lib/outbound/echoes.js";
export { type OutboundIdentity, resolveAgentOutboundIdentity } from "./lib/outbound/identity.js";
export * from "./lib/outbound/message-adapter.js";
export * from "./lib/outbound/payload-plan.js";
export {
  createChannelReplyPipeline as createChannelMessageReplyPipeline,
  resolveChannelSourceReplyDeliveryMode as resolveChannelMessageSourceReplyDeliveryMode,
} from "./lib/outbound/pipeline.js";
export * from "./lib/outbound/planned-reply.js";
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
export * from "./lib/outbound/session-context.js";
export * from "./lib/progress/compact.js";
export * from "./lib/progress/compositor.js";
export {
  createChannelProgressDraftGate,
  createChannelProgressWorkCounter,
  DEFAULT_PROGRESS_DRAFT_INITIAL_DELAY_MS,
} from "./lib/progress/gate.js";
export {
  buildChannelProgressDraftLine,
  buildChannelProgressDraftLineForEntry,
  type ChannelProgressDraftLine,
  formatChannelProgressDraftLine,
  formatChannelProgressDraftLineForEntry,
  isChannelProgressAttentionLine,
  isChannelProgressDraftWorkToolName,
  isCompleteAgentPreamble,
  mergeChannelProgressDraftLine,
  normalizeChannelProgressDraftLineIdentity,
  type ProgressLine as ChannelProgressDraftCompositorLine,
  resolveChannelProgressDraftLineOptions,
} from "./lib/progress/lines.js";
export * from "./lib/progress/plan.js";
export {
  DEFAULT_PROGRESS_DRAFT_LABELS,
  formatChannelProgressDraftDiffStat,
  formatChannelProgressDraftText,
  resolveChannelProgressDraftLabel,
} from "./lib/progress/text.js";
export { deliverInboundReplyWithMessageSendContext } from "./lib/replies/durable.js";
export { sanitizeForPlainText } from "./lib/text/sanitize/plain-text.js";
