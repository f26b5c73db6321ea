import * as Either from "effect/Either";
import { closedRoster, type Roster, resolveSession, type Session } from "../config/agents.js";
import { getIn, type Issue, isText } from "../data.js";
import { boolean, either, filledListOf, object, oneOf, optional, type Shape, string, where } from "../shape.js";
import type { TurnRequest } from "../turns/turn.js";
import { type ClientMessage, conversationOf } from "./messages.js";
import type { ImageRules } from "./settings.js";

/** A client's `model` names an agent. */
export const modelIds = ({ defaultId, agents }: Roster): ReadonlyArray<string> => [
  "openclaw",
  ...[...new Set(["default", defaultId, ...agents.keys()])].map((id) => `openclaw/${id}`),
];

const AGENT = /^(?:openclaw(?:\/default)?|(?:openclaw[/:]|agent:)([\w-]{1,64}))$/i;
const RESERVED_KEY = /^(agent:[^:]+:)?(subagent|cron|acp):/i;
const MAX_MESSAGES = 10_000;

const NO_CLIENT_TOOLS = "cannot be used: the agent calls its own tools, and none of the client's";

const limit = where((value) => Number.isSafeInteger(value) && Number(value) > 0, "must be a whole number above 0");
const noTools = optional(where((value) => Array.isArray(value) && value.length === 0, NO_CLIENT_TOOLS));
const onlyIf = (test: (value: unknown) => boolean, message: string): Shape => optional(where(test, message));

/** What would change the answer's shape is refused. Other fields that are not here are passed over. */
const BODY = object({
  model: optional(string),
  messages: either(
    (list) => Array.isArray(list) && list.length > MAX_MESSAGES,
    where(() => false, `has more than ${MAX_MESSAGES} messages`),
    filledListOf(
      object({
        role: oneOf("system", "developer", "user", "assistant"),
        content: onlyIf((value) => typeof value === "string" || Array.isArray(value), "must be a string or a list"),
        tool_calls: noTools,
      }),
    ),
  ),
  stream: optional(boolean),
  stream_options: optional(object({ include_usage: optional(boolean) })),
  user: onlyIf(
    (value) => typeof value === "string" && /^\P{Cc}{0,256}$/u.test(value),
    "must be a line of up to 256 characters",
  ),
  max_tokens: optional(limit),
  max_completion_tokens: optional(limit),
  temperature: onlyIf((value) => typeof value === "number" && value >= 0 && value <= 2, "must be from 0 to 2"),
  reasoning_effort: optional(string),
  n: onlyIf((value) => value === 1, "must be 1"),
  response_format: onlyIf((value) => getIn(value, ["type"]) === "text", 'must be of the type "text"'),
  tools: noTools,
  functions: noTools,
  tool_choice: onlyIf((value) => value === "auto" || value === "none", NO_CLIENT_TOOLS),
});

interface Body {
  readonly model?: string | null;
  readonly messages: ReadonlyArray<ClientMessage>;
  readonly stream?: boolean | null;
  readonly stream_options?: { readonly include_usage?: boolean | null } | null;
  readonly user?: string | null;
  readonly max_tokens?: number | null;
  readonly max_completion_tokens?: number | null;
  readonly temperature?: number | null;
  readonly reasoning_effort?: string | null;
}

interface Surroundings {
  /** The value of `x-openclaw-<name>`. */
  readonly header: (name: string) => string | undefined;
  readonly roster: Roster;
  readonly images: ImageRules;
  readonly runId: string;
  readonly now: number;
}

export interface CompletionRequest {
  readonly turn: TurnRequest;
  /** As the client spelt it. */
  readonly model: string;
  readonly stream: boolean;
  readonly wantsUsage: boolean;
}

const sessionOf = (
  model: string,
  { user }: Body,
  { header, roster, runId }: Surroundings,
): Either.Either<Session, Issue> => {
  const named = AGENT.exec(model);
  if (!named) return Either.left({ path: ["model"], message: `must name an agent: ${modelIds(roster).join(", ")}` });
  const sessionKey = header("session-key");
  const keyPath = ["x-openclaw-session-key"];
  if (RESERVED_KEY.test(sessionKey ?? ""))
    return Either.left({ path: keyPath, message: "is of a kind that the host keeps for itself" });
  const agentPath = [header("agent-id") ? "x-openclaw-agent-id" : "model"];
  return Either.mapBoth(resolveSession(closedRoster(roster), { agentId: header("agent-id") ?? named[1], sessionKey }), {
    onLeft: ({ path, message }) => ({ path: path[0] === "agentId" ? agentPath : keyPath, message }),
    // Spelt in full, a key keeps its case, so two users who differ only in that do not share a session.
    onRight: (session) =>
      sessionKey
        ? session
        : {
            ...session,
            sessionKey: `agent:${session.agentId}:${isText(user) ? `openai-user:${user.trim()}` : `openai:${runId}`}`,
          },
  });
};

/** The turn that a body of `POST /v1/chat/completions` asks for. */
export const readCompletionRequest = (given: unknown, around: Surroundings): Either.Either<CompletionRequest, Issue> =>
  Either.gen(function* () {
    const issue = BODY(given);
    if (issue) return yield* Either.left(issue);
    const body = given as Body;
    const model = body.model?.trim() || "openclaw";
    const turn: TurnRequest = {
      ...(yield* sessionOf(model, body, around)),
      ...(yield* conversationOf(body.messages, around.images, around.now)),
      runId: around.runId,
      isOneShot: !around.header("session-key") && !isText(body.user),
      model: around.header("model"),
      messageChannel: around.header("message-channel") ?? "webchat",
      maxTokens: body.max_completion_tokens ?? body.max_tokens ?? undefined,
      temperature: body.temperature ?? undefined,
      thinking: body.reasoning_effort === "none" ? "off" : (body.reasoning_effort ?? undefined),
    };
    return { turn, model, stream: body.stream === true, wantsUsage: body.stream_options?.include_usage === true };
  });
