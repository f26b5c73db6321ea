/** What the host and channel plugins must agree on: agents' ids, the default agent, and main session keys. */

export const DEFAULT_AGENT_ID = "main";
export const DEFAULT_MAIN_KEY = "main";

type Maybe = string | null | undefined;

/** Nothing if no character of `value` can be part of an id. A well-formed id is its own normal form. */
export const agentIdFrom = (value: Maybe): string | undefined => {
  const lower = (value ?? "").trim().toLowerCase();
  if (/^[a-z0-9][a-z0-9_-]{0,63}$/.test(lower)) return lower;
  const dashed = lower.replace(/[^a-z0-9_-]+/g, "-");
  return /[^-](?:.*[^-])?/.exec(dashed)?.[0].slice(0, 64);
};

export const normalizeAgentId = (value: Maybe): string => agentIdFrom(value) ?? DEFAULT_AGENT_ID;

interface AgentRoster<Agent> {
  readonly list?: ReadonlyArray<Agent & { readonly id?: string }>;
  readonly entries?: Readonly<Record<string, Agent>>;
}

export interface NamedAgent<Agent> {
  readonly id: string;
  /** Where the config has it. */
  readonly path: ReadonlyArray<string | number>;
  readonly agent: Agent;
}

/** Reads both spellings, `agents.list` and `agents.entries`. */
export const agentsIn = <Agent>(roster: AgentRoster<Agent> | undefined): ReadonlyArray<NamedAgent<Agent>> => [
  ...(roster?.list ?? []).map((agent, index) => ({
    id: normalizeAgentId(agent.id),
    path: ["agents", "list", index],
    agent,
  })),
  ...Object.entries(roster?.entries ?? {}).map(([key, agent]) => ({
    id: normalizeAgentId(key),
    path: ["agents", "entries", key],
    agent,
  })),
];

/** The one that is marked, or else the first. */
export const defaultAgentId = (agents: ReadonlyArray<NamedAgent<{ readonly default?: boolean }>>): string =>
  (agents.find(({ agent }) => agent.default) ?? agents[0])?.id ?? DEFAULT_AGENT_ID;

export const normalizeMainKey = (value: Maybe): string => value?.trim().toLowerCase() || DEFAULT_MAIN_KEY;

export const buildAgentMainSessionKey = (params: { agentId: string; mainKey?: string }): string =>
  `agent:${normalizeAgentId(params.agentId)}:${normalizeMainKey(params.mainKey)}`;
