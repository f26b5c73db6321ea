export type { ReplyPayload } from "../../domain/contract/values.js";
export { resolveChunkMode } from "../../domain/messaging/chunk-settings.js";
export type { CommandTurnContext } from "./lib/inbound/command-turn.js";
export { generateConversationLabel } from "./lib/inbound/conversation-label.js";
export { finalizeInboundContext } from "./lib/inbound/finalize.js";
export { dispatchReplyWithBufferedBlockDispatcher, dispatchReplyWithDispatcher } from "./lib/replies/dispatch.js";
