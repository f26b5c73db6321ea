/** Which agent and session a message is for. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { buildAgentMainSessionKey, defaultAgentId, normalizeAgentId } from "../../../../domain/messaging/agent-ids.js";
import { normalizeAccountId } from "../../account-id.js";
import { normalizeLowercaseStringOrEmpty as lower } from "../coerce/strings.js";
import { configuredAgents } from "./agents.js";
import { type BindingTier, findBinding, type Origin } from "./bindings.js";
import { buildAgentSessionKey, type DmScope, type GroupScope, type RoutePeer } from "./session-keys.js";

export interface ResolveAgentRouteInput extends Omit<Origin, "accountId"> {
  cfg: OpenClawConfig;
  accountId?: string | null;
  /** The agent for a message that no binding matches. */
  defaultAgentId?: string;
  dmScope?: DmScope;
  groupScope?: GroupScope;
}

export interface ResolvedAgentRoute {
  agentId: string;
  channel: string;
  accountId: string;
  dmScope?: DmScope;
  groupScope?: GroupScope;
  sessionKey: string;
  mainSessionKey: string;
  lastRoutePolicy: "main" | "session";
  matchedBy: BindingTier | "default";
}

const refusal = (code: string, message: string): Error => Object.assign(new Error(message), { code });

const SCOPES = {
  dmScope: ["main", "per-peer", "per-channel-peer", "per-account-channel-peer"],
  groupScope: ["per-group", "main"],
} as const;

/** A misspelt scope is refused, because the default would put people whom it was to keep apart in one session. */
const scopeOf = <Name extends keyof typeof SCOPES>(name: Name, value: unknown): (typeof SCOPES)[Name][number] => {
  const known = SCOPES[name].find((scope) => scope === (value ?? SCOPES[name][0]));
  if (known) return known;
  throw refusal("route_scope_invalid", `session.${name} is not valid. Set it to one of ${SCOPES[name].join(", ")}.`);
};

export const deriveLastRoutePolicy = (params: { sessionKey: string; mainSessionKey: string }): "main" | "session" =>
  params.sessionKey === params.mainSessionKey ? "main" : "session";

export const resolveInboundLastRouteSessionKey = (params: {
  route: Pick<ResolvedAgentRoute, "lastRoutePolicy" | "mainSessionKey">;
  sessionKey: string;
}): string => (params.route.lastRoutePolicy === "main" ? params.route.mainSessionKey : params.sessionKey);

type Scopes = Pick<ResolveAgentRouteInput, "dmScope" | "groupScope">;

/** Each scope from the first of `sources` that sets it. */
const scopesOf = (...sources: Array<Scopes | undefined>): Required<Scopes> => ({
  dmScope: scopeOf("dmScope", sources.find((source) => source?.dmScope)?.dmScope),
  groupScope: scopeOf("groupScope", sources.find((source) => source?.groupScope)?.groupScope),
});

/** `session.mainKey` is not read: the host's main session is always `main`. */
export const resolveAgentRoute = (input: ResolveAgentRouteInput): ResolvedAgentRoute => {
  const { cfg, peer } = input;
  const account = { channel: lower(input.channel), accountId: normalizeAccountId(input.accountId) };
  const found = findBinding(cfg, { ...input, ...account });
  const place = { ...account, ...scopesOf(found?.binding.session, input, cfg.session) };
  const agents = configuredAgents(cfg);
  const agentId = normalizeAgentId(
    found?.binding.agentId?.trim() || input.defaultAgentId?.trim() || defaultAgentId(agents),
  );
  // Another agent in its place could have tools that this conversation was never meant to reach.
  if (agents.length > 0 && !agents.some(({ id }) => id === agentId)) {
    const known = agents.map(({ id }) => id).join(", ");
    const message = `A message on ${place.channel} is routed to the agent "${agentId}", which the config lacks. Add that agent, or name one of these in bindings: ${known}.`;
    throw refusal("route_agent_unknown", message);
  }
  const keys = {
    sessionKey: buildAgentSessionKey({ ...place, agentId, peer, identityLinks: cfg.session?.identityLinks }),
    mainSessionKey: buildAgentMainSessionKey({ agentId }),
  };
  return {
    agentId,
    ...place,
    ...keys,
    lastRoutePolicy: deriveLastRoutePolicy(keys),
    matchedBy: found?.matchedBy ?? "default",
  };
};

/** This agent's session with `peer`, by the global scopes alone: no binding is read. */
export const buildOutboundBaseSessionKey = (params: {
  cfg: OpenClawConfig;
  agentId: string;
  channel: string;
  accountId?: string | null;
  peer: RoutePeer;
}): string =>
  buildAgentSessionKey({
    ...params,
    ...scopesOf(params.cfg.session),
    identityLinks: params.cfg.session?.identityLinks,
  });
