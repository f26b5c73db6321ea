import * as Either from "effect/Either";
import { type Roster, resolveSession } from "../config/agents.js";

/** The key that a session is stored under: `main` is `agent:main:main`. That of an agent since removed stays as it is. */
export const storedKey = (roster: Roster, sessionKey: string, agentId?: string): string =>
  Either.match(resolveSession(roster, { sessionKey, agentId }), {
    onLeft: () => sessionKey.trim(),
    onRight: (session) => session.sessionKey,
  });
