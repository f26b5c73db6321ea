/** The config's `bindings`, which give conversations to agents. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { isRecord } from "../../../../domain/data.js";
import { defaultAgentId, normalizeAgentId } from "../../../../domain/messaging/agent-ids.js";
import { normalizeAccountId } from "../../account-id.js";
import { normalizeOptionalStringifiedId as idOf, normalizeLowercaseStringOrEmpty as lower } from "../coerce/strings.js";
import { configuredAgents } from "./agents.js";
import { type DmScope, type GroupScope, normalizeChatType, type RoutePeer } from "./session-keys.js";

export interface AgentRouteBinding {
  type?: string;
  agentId: string;
  match: { channel: string; accountId?: string; peer?: RoutePeer; guildId?: string; teamId?: string; roles?: string[] };
  session?: { dmScope?: DmScope; groupScope?: GroupScope };
}

/** Where a message came from. `channel` and `accountId` are in their normal forms. */
export interface Origin {
  channel: string;
  accountId: string;
  peer?: RoutePeer | null;
  /** The conversation that a thread is in. */
  parentPeer?: RoutePeer | null;
  guildId?: string | null;
  teamId?: string | null;
  memberRoleIds?: string[];
}

type Match = AgentRouteBinding["match"];

const bindingsOf = (cfg: OpenClawConfig, channel: string): AgentRouteBinding[] =>
  (Array.isArray(cfg.bindings) ? cfg.bindings : []).filter(
    (binding) => isRecord(binding?.match) && binding.type !== "acp" && lower(binding.match.channel) === lower(channel),
  );

/** Platforms disagree on whether a room is a group or a channel, so either word names both. */
const isSameKind = (a: RoutePeer, b: RoutePeer): boolean => {
  const [one, other] = [normalizeChatType(a.kind), normalizeChatType(b.kind)];
  return !!one && !!other && (one === "direct") === (other === "direct");
};

const isPeer = (wanted: RoutePeer | undefined, peer: RoutePeer | null | undefined, id = idOf(peer?.id)): boolean =>
  !!wanted && !!peer && !!id && isSameKind(wanted, peer) && idOf(wanted.id) === id;

const isAnyAccount = (match: Match): boolean => idOf(match.accountId) === "*";

const rolesOf = (match: Match): string[] => (Array.isArray(match.roles) ? match.roles : []);

/** All that a binding asks for, but its peer. One that names no account is for the default account alone. */
const fits = (match: Match, origin: Origin): boolean =>
  (isAnyAccount(match) || normalizeAccountId(idOf(match.accountId)) === origin.accountId) &&
  (["guildId", "teamId"] as const).every((key) => !idOf(match[key]) || idOf(match[key]) === idOf(origin[key])) &&
  (rolesOf(match).length === 0 || rolesOf(match).some((role) => origin.memberRoleIds?.includes(role)));

/** The most specific first. */
const TIERS = [
  ["binding.peer", (match, { peer }) => idOf(match.peer?.id) !== "*" && isPeer(match.peer, peer)],
  ["binding.peer.parent", (match, { parentPeer }) => idOf(match.peer?.id) !== "*" && isPeer(match.peer, parentPeer)],
  ["binding.peer.wildcard", (match, { peer }) => isPeer(match.peer, peer, "*")],
  ["binding.guild+roles", (match) => !match.peer && !!idOf(match.guildId) && rolesOf(match).length > 0],
  ["binding.guild", (match) => !match.peer && !!idOf(match.guildId)],
  ["binding.team", (match) => !match.peer && !!idOf(match.teamId)],
  ["binding.account", (match) => !match.peer && !isAnyAccount(match)],
  ["binding.channel", (match) => !match.peer],
] as const satisfies ReadonlyArray<readonly [string, (match: Match, origin: Origin) => boolean]>;

export type BindingTier = (typeof TIERS)[number][0];

/** Within a tier, the first in the config wins. */
export const findBinding = (
  cfg: OpenClawConfig,
  origin: Origin,
): { binding: AgentRouteBinding; matchedBy: BindingTier } | undefined => {
  const candidates = bindingsOf(cfg, origin.channel).filter(({ match }) => fits(match, origin));
  for (const [matchedBy, holds] of TIERS) {
    const binding = candidates.find(({ match }) => holds(match, origin));
    if (binding) return { binding, matchedBy };
  }
  return undefined;
};

const oneAccountBindings = (cfg: OpenClawConfig, channel: string): AgentRouteBinding[] =>
  bindingsOf(cfg, channel).filter(({ match }) => !isAnyAccount(match));

export const listBoundAccountIds = (cfg: OpenClawConfig, channel: string): string[] => {
  const ids = oneAccountBindings(cfg, channel).map(({ match }) => normalizeAccountId(idOf(match.accountId)));
  return [...new Set(ids)].sort((a, b) => a.localeCompare(b));
};

/** The first account that a binding of the default agent names outright. */
export const resolveDefaultAgentBoundAccountId = (cfg: OpenClawConfig, channel: string): string | null => {
  const owner = defaultAgentId(configuredAgents(cfg));
  const found = oneAccountBindings(cfg, channel).find(
    ({ agentId, match }) => idOf(match.accountId) && normalizeAgentId(agentId) === owner,
  );
  return found ? normalizeAccountId(idOf(found.match.accountId)) : null;
};
