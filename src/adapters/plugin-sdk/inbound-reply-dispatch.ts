export * from "./lib/inbound/bot-loops.js";
export * from "./lib/inbound/run.js";
export {
  recordDroppedChannelInboundHistory as recordDroppedChannelTurnHistory,
  runChannelInboundEvent as runInboundReplyTurn,
} from "./lib/inbound/run.js";
export {
  type AssembledInboundReply,
  type ChannelTurnRecordOptions,
  dispatchChannelInboundReply,
  type InboundReplyDispatchResult,
  type PreparedInboundReply,
  runPreparedInboundReply,
  runPreparedInboundReply as runPreparedInboundReplyTurn,
} from "./lib/inbound/turn.js";
export {
  buildInboundReplyDispatchBase,
  buildInboundReplyDispatchBase as buildChannelMessageReplyDispatchBase,
  dispatchInboundReplyWithBase,
  dispatchInboundReplyWithBase as dispatchChannelMessageReplyWithBase,
  recordInboundSessionAndDispatchReply,
  recordInboundSessionAndDispatchReply as recordChannelMessageReplyDispatch,
} from "./lib/inbound/turn-with-base.js";
export { dispatchReplyFromConfigWithSettledDispatcher } from "./lib/replies/dispatch.js";
export {
  type DurableInboundReplyDeliveryParams,
  deliverInboundReplyWithMessageSendContext,
  deliverInboundReplyWithMessageSendContext as deliverDurableInboundReplyPayload,
} from "./lib/replies/durable.js";
export {
  hasFinalInboundReplyDispatch,
  hasFinalInboundReplyDispatch as hasFinalChannelMessageReplyDispatch,
  hasVisibleInboundReplyDispatch,
  hasVisibleInboundReplyDispatch as hasVisibleChannelMessageReplyDispatch,
  resolveInboundReplyDispatchCounts,
  resolveInboundReplyDispatchCounts as resolveChannelMessageReplyDispatchCounts,
} from "./lib/replies/results.js";
