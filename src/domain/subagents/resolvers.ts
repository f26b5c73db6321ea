import { normalizeThinkingLevel } from "../chat/thinking.js";
import { resolveSession, rosterOf } from "../config/agents.js";
import type { AgentRuntime } from "../contract/agents.js";
import { copyData, getIn, isRecord } from "../data.js";
import { TIMEOUT_SECONDS } from "../turns/settings.js";
import { LONGEST_MS } from "./requests.js";

const amount = (value: unknown, unit: number): number | undefined =>
  typeof value === "number" && value >= 0 ? Math.floor(value * unit) : undefined;

/** The members of `api.runtime.agent` that read only the config that they are given. */
export const agentResolvers: Pick<
  AgentRuntime,
  "normalizeThinkingLevel" | "resolveAgentIdentity" | "resolveAgentTimeoutMs" | "resolveThinkingDefault"
> = {
  normalizeThinkingLevel,

  resolveAgentIdentity: (config, agentId) => {
    const roster = rosterOf({ agents: config?.agents });
    const session = resolveSession(roster, { agentId });
    const identity = session._tag === "Right" && getIn(roster.agents.get(session.right.agentId), ["identity"]);
    return isRecord(identity) ? copyData(identity) : undefined;
  },

  resolveThinkingDefault: (params) => normalizeThinkingLevel(params?.cfg?.agents?.defaults?.thinkingDefault) ?? "off",

  resolveAgentTimeoutMs: ({ cfg, overrideMs, overrideSeconds, minMs = 1, agents } = {}) => {
    // Plugins pass the config itself too.
    const configured = amount((cfg?.agents ?? agents)?.defaults?.timeoutSeconds, 1000) ?? TIMEOUT_SECONDS * 1000;
    const ms = amount(overrideMs, 1) ?? amount(overrideSeconds, 1000) ?? configured;
    return Math.min(Math.max(ms || LONGEST_MS, minMs), LONGEST_MS);
  },
};
