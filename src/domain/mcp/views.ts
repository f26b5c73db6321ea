import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import type { Settings } from "../config/settings.js";
import type { AgentToolResult } from "../contract/tools.js";
import { getIn, isRecord } from "../data.js";
import type { McpToolSpec } from "./tools.js";
import type { McpReply } from "./wire.js";

const VIEW_TYPE = "text/html;profile=mcp-app";
const MAX_VIEW_CHARS = 2 * 1024 * 1024;

/** Names the MCP App view of one result. It holds no HTML, so it is small enough for a transcript. */
export interface ViewRef {
  readonly serverName: string;
  readonly uiResourceUri: string;
  readonly originSessionKey?: string;
}

export interface View {
  /** The server's own, so show it only in a sandboxed frame on an origin of its own. */
  readonly html: string;
  /** The view's `_meta.ui`, such as the origins that it asks for. */
  readonly ui: Readonly<Record<string, unknown>>;
}

export const wantsViews = ({ mcp }: Settings): boolean => mcp?.apps?.enabled !== false;

/** Records the tool's view in its result's `details`, as OpenClaw does. A failure has nothing to show. */
export const withView = (
  result: AgentToolResult<object>,
  { serverName, toolName, label, uiResourceUri }: McpToolSpec,
  toolCallId: string,
  originSessionKey: string,
): AgentToolResult => {
  if (!uiResourceUri || result.isError) return result;
  const viewId = `mcp-app-${toolCallId}`;
  const mcpApp = { viewId, serverName, toolName, uiResourceUri, toolCallId, originSessionKey };
  const mcpAppPreview = { kind: "canvas", view: { id: viewId, title: label }, mcpApp };
  return { ...result, details: { ...result.details, mcpAppPreview } };
};

/** Nothing unless the resource is an MCP App's HTML, within the limit. */
export const viewIn = ({ contents }: McpReply): View | undefined => {
  const found: unknown = [contents].flat().find((content) => getIn(content, ["mimeType"]) === VIEW_TYPE);
  if (!isRecord(found)) return undefined;
  const html =
    typeof found.blob === "string" ? Either.getOrUndefined(Encoding.decodeBase64String(found.blob)) : found.text;
  const ui = getIn(found, ["_meta", "ui"]);
  return typeof html === "string" && html.length <= MAX_VIEW_CHARS ? { html, ui: isRecord(ui) ? ui : {} } : undefined;
};
