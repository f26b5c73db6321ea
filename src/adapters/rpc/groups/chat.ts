import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { AgentList } from "../../../domain/chat/agent-list.js";
import type { AgentOutcome } from "../../../domain/chat/wire.js";
import type { AgentWaitResult } from "../../../domain/contract/agents.js";
import type { AgentMessage } from "../../../domain/contract/values.js";
import { Strings, section, wholeNumber } from "../../../domain/decode.js";
import { operation, shaped } from "../operation.js";

const optional = Schema.optional;
const Name = Schema.NonEmptyString;
const text = optional(Schema.String);
const flag = optional(Schema.Boolean);

/** The longest that a timer can run. */
const MAX_MS = 2 ** 31 - 1;

const timeoutMs = optional(wholeNumber(0, MAX_MS));

const said = {
  message: Schema.String,
  agentId: text,
  thinking: text,
  attachments: optional(Schema.Array(Schema.Unknown)),
};

/** `started`, or for a repeat `in_flight` or how the run ended. */
const Sent = Schema.Struct({
  runId: Schema.String,
  status: Schema.Literal("started", "in_flight", "ok", "error", "timeout", "pending"),
});

const AgentAccepted = Schema.Struct({
  runId: Schema.String,
  sessionKey: Schema.String,
  agentId: Schema.String,
  status: Schema.Literal("accepted"),
  acceptedAt: Schema.Number,
});

const ListedCommand = Schema.Struct({
  name: Schema.String,
  nativeName: Schema.String,
  textAliases: Strings,
  description: Schema.String,
  source: Schema.Literal("native", "plugin"),
  scope: Schema.Literal("both"),
  acceptsArgs: Schema.Boolean,
  pluginId: text,
});

/** A drain waits for turns, so what ends them, or waits for them, skips admission. */
export const ChatOperations = RpcGroup.make(
  operation("chat.send", {
    scope: "operator.write",
    payload: Schema.Struct({
      ...said,
      sessionKey: Name,
      idempotencyKey: Name,
      timeoutMs,
      suppressCommandInterpretation: flag,
      // OpenClaw's own clients send these two. The reply goes to the gateway's clients, whatever they say.
      sessionId: text,
      deliver: flag,
    }),
    success: Sent,
  }),
  operation("sessions.send", {
    scope: "operator.write",
    payload: Schema.Struct({ ...said, key: Name, idempotencyKey: optional(Name), timeoutMs }),
    success: Sent,
  }),
  operation("chat.abort", {
    scope: "operator.write",
    skipsAdmission: true,
    payload: Schema.Struct({ sessionKey: Name, agentId: text, runId: optional(Name), preserveSideRuns: flag }),
    success: Schema.Struct({ ok: Schema.Literal(true), aborted: Schema.Boolean, runIds: Strings }),
  }),
  operation("sessions.abort", {
    scope: "operator.write",
    skipsAdmission: true,
    payload: Schema.Struct({ key: optional(Name), agentId: text, runId: optional(Name), clearQueued: flag }),
    success: Schema.Struct({
      ok: Schema.Literal(true),
      abortedRunId: Schema.NullOr(Schema.String),
      status: Schema.Literal("aborted", "no-active-run"),
    }),
  }),
  operation("chat.history", {
    scope: "operator.read",
    payload: Schema.Struct({
      sessionKey: Name,
      agentId: text,
      limit: optional(wholeNumber(1, 1_000)),
      /** How many of the newest messages to pass over. */
      offset: optional(wholeNumber(0, Number.MAX_SAFE_INTEGER)),
      maxChars: optional(wholeNumber(1, 500_000)),
      maxBytes: optional(wholeNumber(1_024, Number.MAX_SAFE_INTEGER)),
    }),
    success: Schema.Struct({
      sessionKey: Schema.String,
      sessionId: text,
      thinkingLevel: text,
      messages: Schema.Array(shaped<AgentMessage>()),
      offset: Schema.Number,
      nextOffset: optional(Schema.Number),
      hasMore: Schema.Boolean,
      totalMessages: Schema.Number,
    }),
  }),
  operation("chat.inject", {
    scope: "operator.admin",
    payload: Schema.Struct({
      sessionKey: Name,
      agentId: text,
      message: Name,
      label: optional(Schema.String.pipe(Schema.maxLength(100))),
    }),
    success: Schema.Struct({ ok: Schema.Literal(true), messageId: Schema.String }),
  }),
  operation("agents.list", { scope: "operator.read", payload: section({}), success: shaped<AgentList>() }),
  operation("agent", {
    scope: "operator.write",
    payload: Schema.Struct({
      ...said,
      idempotencyKey: Name,
      sessionKey: text,
      sessionId: text,
      provider: text,
      model: text,
      extraSystemPrompt: text,
      label: text,
      channel: text,
      accountId: text,
      /** In seconds. */
      timeout: optional(wholeNumber(0, Math.floor(MAX_MS / 1000))),
      deliver: flag,
      bestEffortDeliver: flag,
      to: text,
      replyTo: text,
      replyChannel: text,
      replyAccountId: text,
      threadId: text,
      // It says how OpenClaw queues, and has no effect.
      lane: text,
      cleanupBundleMcpOnRunEnd: flag,
    }),
    success: Schema.Union(AgentAccepted, shaped<AgentOutcome>()),
  }),
  operation("agent.wait", {
    scope: "operator.write",
    skipsAdmission: true,
    payload: Schema.Struct({ runId: Name, timeoutMs }),
    success: shaped<AgentWaitResult>(),
  }),
  operation("commands.list", {
    scope: "operator.read",
    payload: Schema.Struct({
      sessionKey: text,
      agentId: text,
      provider: text,
      scope: optional(Schema.Literal("text", "native", "both")),
      includeArgs: flag,
    }),
    success: Schema.Struct({ commands: Schema.Array(ListedCommand) }),
  }),
);
