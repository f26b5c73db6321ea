export type { InlineDirectives as InlineDirectiveParseResult } from "../../domain/messaging/directives.js";
export * from "./lib/text/directive-tags.js";
export { tokenizeHtmlTags } from "./lib/text/html-tags.js";
export * from "./lib/text/markdown/code-regions.js";
export * from "./lib/text/markdown/file-references.js";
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
export * from "./lib/text/markdown/ir-chunks.js";
export { FormatCapabilityProfile } from "./lib/text/markdown/profile.js";
export * from "./lib/text/markdown/render.js";
export * from "./lib/text/markdown/strip.js";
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
export * from "./lib/text/sanitize/terminal.js";
export { stripToolCallXmlTags } from "./lib/text/sanitize/tool-calls.js";
export * from "./lib/text/sanitize/visible-text.js";
export * from "./lib/text/system-mark.js";
