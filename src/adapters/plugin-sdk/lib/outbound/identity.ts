/** How an agent presents itself in a channel. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { childrenOf, getIn } from "../../../../domain/data.js";
import { settingsChain } from "../../../../domain/messaging/chunk-settings.js";
import { normalizeOptionalLowercaseString, normalizeOptionalString } from "../coerce/strings.js";

export interface OutboundIdentity {
  name?: string;
  avatarUrl?: string;
  emoji?: string;
  theme?: string;
}

export type ChannelScope = { channel?: string; accountId?: string };

/** A member of the agent's `identity`, under `agents.entries` or `agents.list`. */
export const identityField = (cfg: OpenClawConfig, agentId: string, field: string): string | undefined => {
  const wanted = normalizeOptionalLowercaseString(agentId) ?? "main";
  const agents = [
    ...childrenOf(getIn(cfg, ["agents", "entries"])),
    ...childrenOf(getIn(cfg, ["agents", "list"])).map(([, agent]) => [getIn(agent, ["id"]), agent] as const),
  ];
  const agent = agents.find(([id]) => normalizeOptionalLowercaseString(id) === wanted)?.[1];
  return normalizeOptionalString(getIn(agent, ["identity", field]));
};

/** The account's, else the channel's, else that under `messages`. An empty string counts, and so turns a thing off. */
export const messageSetting = (cfg: OpenClawConfig, scope: ChannelScope, key: string): string | undefined => {
  const [account, channel] = settingsChain(cfg, scope.channel, scope.accountId);
  return [scope.accountId ? account : undefined, channel, cfg.messages]
    .map((settings) => getIn(settings, [key]))
    .find((value) => typeof value === "string");
};

/** An avatar counts only as a web address, which is what platforms take. */
export const resolveAgentOutboundIdentity = (cfg: OpenClawConfig, agentId: string): OutboundIdentity | undefined => {
  const [name, avatar, emoji, theme] = ["name", "avatar", "emoji", "theme"].map((key) =>
    identityField(cfg, agentId, key),
  );
  const identity = { name, avatarUrl: /^https?:\/\//i.test(avatar ?? "") ? avatar : undefined, emoji, theme };
  return Object.values(identity).some(Boolean) ? identity : undefined;
};
