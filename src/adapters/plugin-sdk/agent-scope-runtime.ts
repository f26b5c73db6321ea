import type { OpenClawConfig } from "../../domain/contract/values.js";
import { DEFAULT_AGENT_ID, defaultAgentId } from "../../domain/messaging/agent-ids.js";
import { requireHost } from "./lib/require-host.js";
import { configuredAgents } from "./lib/routing/agents.js";

export { agentConfig as resolveAgentConfig } from "./lib/routing/agents.js";

export const listAgentIds = (cfg: OpenClawConfig): string[] => {
  const ids = configuredAgents(cfg).map(({ id }) => id);
  return ids.length > 0 ? [...new Set(ids)] : [DEFAULT_AGENT_ID];
};

export const resolveDefaultAgentId = (cfg: OpenClawConfig): string => defaultAgentId(configuredAgents(cfg));

export const resolveAgentDir = (cfg: OpenClawConfig, agentId: string): string =>
  requireHost("resolveAgentDir").runtime.agent.resolveAgentDir(cfg, agentId);
