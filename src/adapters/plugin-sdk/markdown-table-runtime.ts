export type { MarkdownTableMode } from "./lib/text/markdown/ir.js";
export { convertMarkdownTables, resolveMarkdownTableMode } from "./lib/text/markdown/tables.js";
