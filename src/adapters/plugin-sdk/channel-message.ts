export * from "./channel-outbound.js";
export {
  buildInboundReplyDispatchBase as buildChannelMessageReplyDispatchBase,
  dispatchInboundReplyWithBase as dispatchChannelMessageReplyWithBase,
  recordInboundSessionAndDispatchReply as recordChannelMessageReplyDispatch,
} from "./lib/inbound/turn-with-base.js";
export { createChannelReplyPipeline as createChannelTurnReplyPipeline } from "./lib/outbound/pipeline.js";
export { deliverInboundReplyWithMessageSendContext as deliverDurableInboundReplyPayload } from "./lib/replies/durable.js";
export {
  hasFinalInboundReplyDispatch as hasFinalChannelMessageReplyDispatch,
  hasFinalInboundReplyDispatch as hasFinalChannelTurnDispatch,
  hasVisibleInboundReplyDispatch as hasVisibleChannelMessageReplyDispatch,
  hasVisibleInboundReplyDispatch as hasVisibleChannelTurnDispatch,
  resolveInboundReplyDispatchCounts as resolveChannelMessageReplyDispatchCounts,
  resolveInboundReplyDispatchCounts as resolveChannelTurnDispatchCounts,
} from "./lib/replies/results.js";
