import * as Either from "effect/Either";
import { type Roster, resolveSession, type Session } from "../config/agents.js";
import { formatIssues, type Issue } from "../data.js";
import { type RunRequest, TurnError, type TurnRequest } from "./turn.js";

const MAX_ID_LENGTH = 512;

const invalid = (issue: Issue, fix: string): TurnError =>
  new TurnError({ code: "request_invalid", message: `${formatIssues([issue])}.`, fix });

const isId = (id: string): boolean => id.length <= MAX_ID_LENGTH && !/\p{Cc}/u.test(id) && id.isWellFormed();

/** The session of a run, or why the run cannot be. */
export const sessionFor = (roster: Roster, request: RunRequest): Either.Either<Session, TurnError> => {
  const bad = (["sessionKey", "runId"] as const).find((key) => !isId(request[key] ?? ""));
  const message = `must be plain text of up to ${MAX_ID_LENGTH} characters`;
  if (bad) return Either.left(invalid({ path: [bad], message }, "Choose another."));
  return Either.mapLeft(resolveSession(roster, request), (issue) => invalid(issue, "Name one of the config's agents."));
};

export const sessionForTurn = (roster: Roster, request: TurnRequest): Either.Either<Session, TurnError> =>
  request.message.trim() || request.images?.length
    ? sessionFor(roster, request)
    : Either.left(invalid({ path: ["message"], message: "is empty" }, "Send some text, or an image."));

/** Whether the conversation that the run is for takes any tool away. */
export const hasToolPolicy = ({ toolPolicies = [] }: RunRequest): boolean =>
  toolPolicies.some(({ allow, deny }) => allow?.length || deny?.length);
