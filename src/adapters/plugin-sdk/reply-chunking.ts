export {
  type ChunkMode,
  chunkByParagraph,
  chunkMarkdownTextWithMode,
  chunkText,
  chunkTextWithMode,
  resolveChunkMode,
  resolveTextChunkLimit,
} from "../../domain/messaging/chunks.js";
export { isSilentReplyPayloadText, isSilentReplyText, SILENT_REPLY_TOKEN } from "../../domain/messaging/tokens.js";
export type { ReplyPayload } from "./lib/text/payloads/content.js";
