import type { OpenClawConfig, Untyped } from "../../../../domain/contract/values.js";
import { agentsIn, type NamedAgent, normalizeAgentId } from "../../../../domain/messaging/agent-ids.js";

type AgentConfig = Record<string, Untyped>;

export const configuredAgents = (cfg: OpenClawConfig): ReadonlyArray<NamedAgent<AgentConfig>> =>
  agentsIn<AgentConfig>(cfg.agents);

export const agentConfig = (cfg: OpenClawConfig, agentId: string | undefined): AgentConfig | undefined =>
  configuredAgents(cfg).find(({ id }) => id === normalizeAgentId(agentId))?.agent;
