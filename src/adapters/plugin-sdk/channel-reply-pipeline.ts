export {
  type CreateTypingCallbacksParams,
  createTypingCallbacks,
  type TypingCallbacks,
} from "./lib/feedback/typing.js";
export * from "./lib/outbound/pipeline.js";
export {
  createReplyPrefixContext,
  createReplyPrefixOptions,
  type ReplyPrefixContext,
  type ReplyPrefixContextBundle,
  type ReplyPrefixOptions,
} from "./lib/outbound/prefix.js";
