import type {
  RequesterScopedHarnessMcpTools,
  RequesterScopedMcpToolsParams,
} from "../../domain/contract/harness-mcp.js";
import { requireHost } from "./lib/require-host.js";

export * from "./agent-harness.js";
export { resolveAgentDir } from "./agent-scope-runtime.js";
export * from "./lib/agents/basics.js";
export * from "./lib/agents/hooks.js";
export {
  awaitAgentEndSideEffects as awaitAgentHarnessAgentEndHook,
  runAgentEndSideEffects as runAgentHarnessAgentEndHook,
} from "./lib/agents/hooks.js";
export * from "./lib/agents/outcome.js";
export { isSubagentSessionKey } from "./lib/routing/session-keys.js";

/**
 * One run's requester-scoped MCP tools, for a harness whose thread is shared between senders. It gives nothing until some
 * requester in the session has been connected. The tools' calls pass the host's policies and hooks.
 */
export const materializeRequesterScopedMcpToolsForHarnessRun = async (
  params: RequesterScopedMcpToolsParams,
): Promise<RequesterScopedHarnessMcpTools | undefined> =>
  requireHost("materializeRequesterScopedMcpToolsForHarnessRun").scopedMcpTools(params);
