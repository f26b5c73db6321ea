import * as Either from "effect/Either";
import { formatPath, type Issue } from "../data.js";
import { agentsIn, DEFAULT_MAIN_KEY, defaultAgentId, normalizeAgentId } from "../messaging/agent-ids.js";
import type { AgentSettings, Settings } from "./settings.js";

export interface Roster {
  readonly defaultId: string;
  /** Empty when the config names no agent; any id is then accepted. */
  readonly agents: ReadonlyMap<string, AgentSettings>;
}

export const rosterOf = (settings: Settings): Roster => {
  const named = agentsIn<AgentSettings>(settings.agents);
  return { defaultId: defaultAgentId(named), agents: new Map(named.map(({ id, agent }) => [id, agent])) };
};

/** For a client's message, where a mistyped id must not begin a new agent with an empty workspace. */
export const closedRoster = (roster: Roster): Roster =>
  roster.agents.size > 0 ? roster : { ...roster, agents: new Map([[roster.defaultId, {}]]) };

/** Of two agents with one id, one would lose its tool policy. */
export const clashingAgents = (settings: Settings): ReadonlyArray<Issue> =>
  agentsIn<AgentSettings>(settings.agents).flatMap(({ id, path }, index, all) => {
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
  const key = asked.sessionKey?.trim() || DEFAULT_MAIN_KEY;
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
