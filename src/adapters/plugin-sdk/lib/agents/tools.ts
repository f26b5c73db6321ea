import type { RunIds } from "../../../../domain/contract/agent-runtimes.js";
import type {
  AgentToolResult,
  AnyAgentTool,
  ToolResultMiddlewareContext,
  ToolResultMiddlewareEvent,
} from "../../../../domain/contract/tools.js";
import type { Open } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";

/** The tools of the run that the options name. The host has chosen them, so the other options change nothing. */
export const createOpenClawCodingTools = (options: Open<RunIds> = {}): AnyAgentTool[] => {
  const tools = requireHost("createOpenClawCodingTools").agentRuntimes.toolsOf(options);
  if (tools) return tools;
  const message =
    "createOpenClawCodingTools found no run. Call it in runAttempt, with the attempt's runId or sessionId.";
  throw Object.assign(new Error(message), { code: "request_invalid" });
};

/** Passes the results of a harness's own tools through plugins' middleware. One that a handler fails on is withheld. */
export const createAgentToolResultMiddlewareRunner = (
  context: ToolResultMiddlewareContext,
): { applyToolResultMiddleware(event: ToolResultMiddlewareEvent): Promise<AgentToolResult> } => {
  const { middleware } = requireHost("createAgentToolResultMiddlewareRunner").agentRuntimes;
  return { applyToolResultMiddleware: (event) => middleware(event, context) };
};
