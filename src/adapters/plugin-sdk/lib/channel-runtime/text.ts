import * as chunks from "../../../../domain/messaging/chunks.js";
import { hasControlCommand } from "../commands/detection.js";
import { convertMarkdownTables, resolveMarkdownTableMode } from "../text/markdown/tables.js";

export const text = { ...chunks, hasControlCommand, resolveMarkdownTableMode, convertMarkdownTables };
