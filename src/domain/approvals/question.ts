import type * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import type { ApprovalDecision, ApprovalRequest, ToolHookContext } from "../contract/hooks.js";
import type { Issue } from "../data.js";
import { decode, wholeNumber } from "../decode.js";

/** What may be asked of an approver, whether by a plugin or by a client. */

export const DECISIONS = ["allow-once", "allow-always", "deny"] as const satisfies ReadonlyArray<ApprovalDecision>;
export const DEFAULT_TIMEOUT_MS = 120_000;
export const MAX_TIMEOUT_MS = 600_000;

/** Counted in code points, as JSON Schema counts. */
const text = (most: number): Schema.Schema<string> =>
  Schema.String.pipe(
    Schema.filter(
      (given) =>
        (given !== "" && given.length <= 2 * most && [...given].length <= most) || `must have 1 to ${most} characters`,
    ),
  );

const maybe = <A>(schema: Schema.Schema<A>) => Schema.optional(Schema.NullOr(schema));

export const Decision = Schema.Literal(...DECISIONS);
const Severity = Schema.Literal("info", "warning", "critical");

/** What the action would reach. It is shown, and decides nothing. */
const Scope = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("message-send"),
    target: text(128),
    recipientCount: wholeNumber(0, Number.MAX_SAFE_INTEGER),
    recipients: Schema.optional(Schema.Array(text(128)).pipe(Schema.maxItems(5))),
    audience: Schema.optional(Schema.Literal("internal", "external")),
  }),
  Schema.Struct({ kind: Schema.Literal("payment"), amount: text(40), currency: text(12), target: text(128) }),
  Schema.Struct({
    kind: Schema.Literal("external-post"),
    target: text(128),
    visibility: Schema.Literal("public", "restricted"),
  }),
);

export const Question = Schema.Struct({
  title: text(80),
  description: text(512),
  detail: maybe(text(16_384)),
  severity: maybe(Severity),
  scope: maybe(Scope),
  allowedDecisions: maybe(Schema.Array(Decision).pipe(Schema.filter((list) => list.length > 0 || "must not be empty"))),
  timeoutMs: Schema.optional(wholeNumber(1, MAX_TIMEOUT_MS)),
  pluginId: maybe(Schema.String),
  toolName: maybe(Schema.String),
  toolCallId: maybe(Schema.String),
  agentId: maybe(Schema.String),
  sessionKey: maybe(Schema.String),
  turnSourceChannel: maybe(Schema.String),
  turnSourceTo: maybe(Schema.String),
  turnSourceAccountId: maybe(Schema.String),
  turnSourceThreadId: maybe(Schema.Union(Schema.String, Schema.Number)),
});

/** Only the host knows the run, so a client cannot name one. */
export type Question = typeof Question.Type & { readonly runId?: string };

/** Whatever was listed, an approver can always say no. */
export const offered = (listed: Question["allowedDecisions"]): ReadonlyArray<ApprovalDecision> =>
  listed ? [...new Set([...listed, "deny" as const])] : DECISIONS;

/** A plugin's time limit is brought into range, where a client's is refused. */
const timeoutOf = (wish: unknown): number | undefined =>
  typeof wish === "number" && wish > 0 ? Math.min(Math.ceil(wish), MAX_TIMEOUT_MS) : undefined;

/** The question that a policy's or hook's `requireApproval` puts. Which call it concerns is the host's to say. */
export const questionOf = (
  { title, description, severity, scope, allowedDecisions, timeoutMs, pluginId }: ApprovalRequest & { scope?: unknown },
  { toolName, toolCallId, agentId, sessionKey }: ToolHookContext,
): Either.Either<Question, ReadonlyArray<Issue>> =>
  decode(Question, {
    ...{ title, description, severity, scope, allowedDecisions, timeoutMs: timeoutOf(timeoutMs) },
    ...{ pluginId, toolName, toolCallId, agentId, sessionKey },
  });
