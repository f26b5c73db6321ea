import * as Either from "effect/Either";
import { type Roster, resolveSession } from "../config/agents.js";
import type { MemoryReader } from "../contract/memory.js";
import { formatIssues, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";

const unknownReader = (why: string): Problem => ({
  code: "memory_agent_required",
  message: `It is not known whose memory to read: ${why}.`,
  fix: "Pass the agentId, and the session key of that agent.",
});

/** Whose memory a call reads. Among several agents none is assumed, since that would show one's memory to another. */
export const readerOf = (
  roster: Roster,
  { agentId, agentSessionKey, sandboxed }: MemoryReader,
): Either.Either<MemoryReader & { agentId: string }, Problem> => {
  const asked = { agentId: [agentId].find(isText), sessionKey: [agentSessionKey].find(isText) };
  if (roster.agents.size > 1 && !asked.agentId && !/^agent:[^:]+:./i.test(asked.sessionKey?.trim() ?? "")) {
    return Either.left(unknownReader("there are several agents, and the call names none"));
  }
  return Either.mapBoth(resolveSession(roster, asked), {
    onLeft: (issue) => unknownReader(formatIssues([issue])),
    onRight: (session) => ({ agentId: session.agentId, agentSessionKey, sandboxed: sandboxed === true }),
  });
};
