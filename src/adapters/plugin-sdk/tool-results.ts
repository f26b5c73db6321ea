import type { AgentToolResult } from "../../domain/contract/tools.js";

export type { AgentToolResult };

/** The model reads `text`. `details` is for programs. */
export const textResult = <Details>(text: string, details: Details): AgentToolResult<Details> => ({
  content: [{ type: "text", text }],
  details,
});

/** The model reads `payload` as indented JSON, and programs get it as it is. */
export const jsonResult = <Details>(payload: Details): AgentToolResult<Details> =>
  textResult(JSON.stringify(payload, null, 2) ?? "null", payload);
