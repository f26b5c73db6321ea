export type {
  ReplyDispatcher,
  ReplyKind as ReplyDispatchKind,
  ReplyOptions as GetReplyOptions,
} from "../../domain/contract/channel-host.js";
export { resolveTextChunkLimit } from "../../domain/messaging/chunk-settings.js";
export { chunkMarkdownTextWithMode, chunkText, chunkTextWithMode } from "../../domain/messaging/chunks.js";
export { chunkMarkdownText } from "../../domain/messaging/markdown-chunks.js";
export {
  DEFAULT_HEARTBEAT_ACK_MAX_CHARS,
  HEARTBEAT_TOKEN,
  isSilentReplyText,
  SILENT_REPLY_TOKEN,
  stripHeartbeatToken,
} from "../../domain/messaging/tokens.js";
export { isAbortRequestText, isBtwRequestText } from "./lib/commands/detection.js";
export * from "./lib/inbound/activation.js";
export { createInboundDebouncer, resolveInboundDebounceMs } from "./lib/inbound/debounce.js";
export type { FinalizedMsgContext, MsgContext } from "./lib/inbound/finalize.js";
export {
  dispatchInboundMessage,
  dispatchReplyWithBufferedBlockDispatcher as dispatchInboundMessageWithBufferedDispatcher,
  dispatchReplyWithDispatcher as dispatchInboundMessageWithDispatcher,
  getReplyFromConfig,
} from "./lib/replies/dispatch.js";
export {
  createReplyDispatcher,
  createReplyDispatcherWithTyping,
  type ReplyDispatchBeforeDeliverOptions,
  type ReplyDispatcherOptions,
  type ReplyDispatcherWithTypingOptions,
  type ReplyDispatchRuntimeInfo,
  settleReplyDispatcher,
} from "./lib/replies/dispatcher.js";
export { resolveHeartbeatReplyPayload } from "./lib/replies/heartbeat.js";
export { createReplyReferencePlanner } from "./lib/replies/references.js";
export * from "./reply-dispatch-runtime.js";
