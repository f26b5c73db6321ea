export * from "./channel-outbound.js";
export { createChannelReplyPipeline as createChannelTurnReplyPipeline } from "./lib/outbound/pipeline.js";
