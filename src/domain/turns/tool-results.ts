import type { ToolCall, ToolResultMessage } from "../contract/messages.js";
import type { AgentToolResult } from "../contract/tools.js";
import type { AgentMessage } from "../contract/values.js";
import type { ToolError } from "../errors.js";
import { toJson } from "../tools/result.js";

const MAX_STORED_DETAILS_BYTES = 8_192;

/** A block reaches the model as the bare reason, and any other failure as JSON that it can act on. */
export const failureAsResult = (
  toolName: string,
  error: Pick<ToolError, "_tag" | "code" | "message">,
): AgentToolResult => {
  const { message } = error;
  if (error._tag === "ToolBlocked" && error.code === "tool_blocked") {
    const details = { status: "blocked", deniedReason: "plugin-before-tool-call", reason: message };
    return { content: [{ type: "text", text: message }], details, isError: true };
  }
  const details = { status: "error", tool: toolName, error: message };
  return { content: [{ type: "text", text: toJson(details, 2) }], details, isError: true };
};

export const resultMessage = (
  { id, name }: ToolCall,
  result: AgentToolResult,
  timestamp: number,
): ToolResultMessage => ({
  role: "toolResult",
  toolCallId: id,
  toolName: name,
  content: result.content,
  details: result.details,
  isError: result.isError === true,
  timestamp,
});

const jsonOrNothing = (value: unknown): string | undefined => {
  try {
    return toJson(value);
  } catch {
    return undefined;
  }
};

/** A plain copy, with a tool's `details` only if they are small JSON. Nothing for a message that is not JSON itself. */
export const storable = ({ details, ...message }: AgentMessage): AgentMessage | undefined => {
  const [json, ofDetails] = [jsonOrNothing(message), jsonOrNothing(details)];
  if (json === undefined) return undefined;
  if (ofDetails === "") return JSON.parse(json);
  const fits = ofDetails !== undefined && new TextEncoder().encode(ofDetails).length <= MAX_STORED_DETAILS_BYTES;
  return { ...JSON.parse(json), details: fits ? JSON.parse(ofDetails) : { persistedDetailsTruncated: true } };
};
