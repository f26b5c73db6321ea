import * as chunks from "../../../../domain/messaging/chunks.js";
import { convertMarkdownTables, resolveMarkdownTableMode } from "../text/markdown/tables.js";

export const text = { ...chunks, resolveMarkdownTableMode, convertMarkdownTables };
