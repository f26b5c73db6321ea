import type { AnyAgentTool } from "./tools.js";
import type { Open } from "./values.js";

export type RequesterScopedMcpToolsParams = Open<{
  sessionId: string;
  sessionKey?: string;
  agentId?: string;
  /** The run's trusted requester, as the host gave it to the harness. */
  requesterSenderId?: string | null;
  agentAccountId?: string | null;
  messageChannel?: string | null;
  /** Names that the harness has other tools for. */
  reservedToolNames?: Iterable<string>;
  toolsAllow?: string[];
}>;

export interface RequesterScopedHarnessMcpTools {
  /** For this run. Where the requester has no connection, calling one gives an error result that says so. */
  tools: AnyAgentTool[];
  /** The same specs, bound to nobody. They are the same for every requester in the session. */
  advertisedTools: AnyAgentTool[];
  /** Ends the run's use of `tools`, so that a later sender in the thread cannot call them. */
  dispose: () => Promise<void>;
}
