export { tokenizeHtmlTags } from "./lib/text/html-tags.js";
export {
  type MarkdownIR,
  type MarkdownLinkSpan,
  type MarkdownParseOptions,
  type MarkdownStyle,
  type MarkdownStyleSpan,
  type MarkdownTableCell,
  type MarkdownTableMeta,
  sliceMarkdownIR,
} from "./lib/text/markdown/ir.js";
export { convertMarkdownTables } from "./lib/text/markdown/tables.js";
export * from "./lib/text/markdown/to-ir.js";
export {
  avoidTrailingHighSurrogateBreak,
  type ChunkTextRangesOptions,
  chunkItems,
  chunkTextForOutbound,
  chunkTextRanges,
  type TextChunkRange,
} from "./lib/text/outbound-chunks.js";
export {
  type ReasoningTagMode,
  type ReasoningTagTrim,
  stripReasoningTagsFromText,
} from "./lib/text/sanitize/reasoning.js";
export { stripToolCallXmlTags } from "./lib/text/sanitize/tool-calls.js";
export * from "./lib/text/sanitize/visible-text.js";
