import type {
  RequesterScopedHarnessMcpTools,
  RequesterScopedMcpToolsParams,
} from "../../domain/contract/harness-mcp.js";
import { requireHost } from "./lib/require-host.js";

/**
 * One run's requester-scoped MCP tools, for a harness whose thread is shared between senders. It gives nothing until some
 * requester in the session has been connected. The tools' calls pass the host's policies and hooks.
 */
export const materializeRequesterScopedMcpToolsForHarnessRun = async (
  params: RequesterScopedMcpToolsParams,
): Promise<RequesterScopedHarnessMcpTools | undefined> =>
  requireHost("materializeRequesterScopedMcpToolsForHarnessRun").scopedMcpTools(params);
