import * as Either from "effect/Either";
import { formatPath, type Issue, type Path } from "../data.js";
import type { AgentSettings, Settings } from "./settings.js";

const normalizeAgentId = (id: string): string =>
  id
    .trim()
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "-")
    .replace(/^-+|-+$/g, "")
    .slice(0, 64) || "main";

export interface Roster {
  readonly defaultId: string;
  /** Empty when the config names no agent; any id is then accepted. */
  readonly agents: ReadonlyMap<string, AgentSettings>;
}

/** Reads both spellings, `agents.list` and `agents.entries`. */
const agentsIn = ({ agents }: Settings): ReadonlyArray<{ id: string; path: Path; agent: AgentSettings }> => [
  ...(agents?.list ?? []).map((agent, index) => ({
    id: normalizeAgentId(agent.id ?? ""),
    path: ["agents", "list", index],
    agent,
  })),
  ...Object.entries(agents?.entries ?? {}).map(([key, agent]) => ({
    id: normalizeAgentId(key),
    path: ["agents", "entries", key],
    agent,
  })),
];

export const rosterOf = (settings: Settings): Roster => {
  const named = agentsIn(settings);
  const defaultId = (named.find(({ agent }) => agent.default) ?? named[0])?.id ?? "main";
  return { defaultId, agents: new Map(named.map(({ id, agent }) => [id, agent])) };
};

/** For a client's message, where a mistyped id must not begin a new agent with an empty workspace. */
export const closedRoster = (roster: Roster): Roster =>
  roster.agents.size > 0 ? roster : { ...roster, agents: new Map([[roster.defaultId, {}]]) };

/** Of two agents with one id, one would lose its tool policy. */
export const clashingAgents = (settings: Settings): ReadonlyArray<Issue> =>
  agentsIn(settings).flatMap(({ id, path }, index, all) => {
    const earlier = all.slice(0, index).find((other) => other.id === id);
    return earlier
      ? [{ path, message: `has the same id as ${formatPath(earlier.path)}, since both are read as "${id}"` }]
      : [];
  });

export interface Session {
  readonly agentId: string;
  readonly sessionKey: string;
}

/** Whose call this is. An agent outside the roster is refused, since no agent's tool policy would apply to it. */
export const resolveSession = (roster: Roster, asked: Partial<Session>): Either.Either<Session, Issue> => {
  const key = asked.sessionKey?.trim() || "main";
  const owner = /^agent:([^:]+):./i.exec(key)?.[1];
  const named = asked.agentId?.trim() ? normalizeAgentId(asked.agentId) : undefined;
  const agentId = owner === undefined ? (named ?? roster.defaultId) : normalizeAgentId(owner);
  if (named !== undefined && named !== agentId) {
    return Either.left({ path: ["agentId"], message: `is not the agent of sessionKey, which is ${agentId}` });
  }
  if (roster.agents.size > 0 && !roster.agents.has(agentId)) {
    const message = `names an agent that the config lacks; it has ${[...roster.agents.keys()].join(", ")}`;
    return Either.left({ path: [owner === undefined ? "agentId" : "sessionKey"], message });
  }
  return Either.right({ agentId, sessionKey: owner === undefined ? `agent:${agentId}:${key.toLowerCase()}` : key });
};

/** Where a folder is: `path`, from the config's folder or from the state folder. */
export interface Folder {
  readonly from: "configDir" | "stateDir";
  readonly path: string;
}

const folder = (configured: string | undefined, inState: string): Folder =>
  configured ? { from: "configDir", path: configured } : { from: "stateDir", path: inState };

export const foldersOf = (settings: Settings, agentId: string): { workspace: Folder; agent: Folder } => {
  const { defaultId, agents } = rosterOf(settings);
  const id = normalizeAgentId(agentId);
  const own = agents.get(id);
  const shared = settings.agents?.defaults?.workspace;
  return {
    workspace:
      id === defaultId
        ? folder(own?.workspace ?? shared, "workspace")
        : folder(own?.workspace ?? (shared && `${shared}/${id}`), `workspace-${id}`),
    agent: folder(own?.agentDir, `agents/${id}/agent`),
  };
};
