import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { type ChannelScope, identityField } from "../outbound/identity.js";
import { resolveResponsePrefix } from "../outbound/prefix.js";
import { agentConfig } from "../routing/agents.js";

export interface HumanDelayConfig {
  mode?: "off" | "natural" | "custom";
  minMs?: number;
  maxMs?: number;
}

/** The agent's own members, over those of `agents.defaults`. */
export const resolveHumanDelayConfig = (cfg: OpenClawConfig, agentId: string): HumanDelayConfig | undefined => {
  const [shared, own] = [cfg.agents?.defaults?.humanDelay, agentConfig(cfg, agentId)?.humanDelay];
  return shared || own ? { ...shared, ...own } : undefined;
};

const NATURAL_MS = { min: 800, max: 2500 };

export const humanDelayMs = (config: HumanDelayConfig | undefined): number => {
  if (!config?.mode || config.mode === "off") return 0;
  const { minMs = NATURAL_MS.min, maxMs = NATURAL_MS.max } = config.mode === "custom" ? config : {};
  return minMs + Math.round(Math.random() * Math.max(0, maxMs - minMs));
};

export const resolveEffectiveMessagesConfig = (
  cfg: OpenClawConfig,
  agentId: string,
  options: ChannelScope & { hasAllowFrom?: boolean; fallbackMessagePrefix?: string } = {},
): { messagePrefix: string; responsePrefix?: string } => {
  const name = identityField(cfg, agentId, "name");
  const unset = options.hasAllowFrom ? "" : name ? `[${name}]` : (options.fallbackMessagePrefix ?? "[chela]");
  return {
    messagePrefix: cfg.messages?.messagePrefix ?? unset,
    responsePrefix: resolveResponsePrefix(cfg, agentId, options),
  };
};
