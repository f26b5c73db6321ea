/**
 * One row per hook: its events as hosts really send them, and what a handler may answer. A member is left out only where
 * a host may leave it out. These are apart from `domain/hooks/table.ts` so that only the test kit loads them.
 */
import * as fc from "effect/FastCheck";
import type { HookResult, PluginHookName } from "../../../../domain/contract/hooks.js";
import {
  anything,
  boolean,
  either,
  text as filled,
  listOf,
  number,
  object,
  oneOf,
  recordOf,
  type Shape,
  string,
} from "../../../../domain/shape.js";
import {
  anyMessage,
  exactly,
  finding,
  handled,
  has,
  middlewareAnswer,
  origin,
  overrides,
  prompt,
  promptContext,
  reply,
  toolCall,
} from "./answers.js";
import { count, flag, is, list, type Occasion, on, record, type ToolCall, type Values, valuesOf } from "./events.js";

/** The host sends these once in a plugin's life, so they are not made up. */
export const LIFE_HOOKS = ["gateway_start", "gateway_stop", "deactivate", "cron_reconciled"] as const;

export type MadeUpHook = Exclude<PluginHookName, (typeof LIFE_HOOKS)[number]>;

export interface Sample {
  readonly occasions: fc.Arbitrary<Occasion>;
  /** Nothing for a hook that only observes. */
  readonly answer?: Shape;
}

/** A hook that has no row does not compile, and neither does one that decides and has no `answer`. */
type Samples = { readonly [Name in MadeUpHook]: HookResult<Name> extends object ? Required<Sample> : Sample } & {
  readonly middleware: Required<Sample>;
};

export const samplesOf = (text: Values, calls: fc.Arbitrary<ToolCall>, workspace: string): Samples => {
  const values = valuesOf(text, calls, workspace);
  const { runId, sessionId, agentId, toolCallId, sessionKey, childSessionKey, workspaceDir, timestamp } = values;
  const { channel, senderId, accountId, threadId, model, tokens } = values;
  const { assistant, toolMessage, message, messages, result, onCall } = values;
  const { session, agent, chat, subagent, skill } = values.contexts;
  const modelCall = { runId, callId: toolCallId, ...model };
  const spawn = { childSessionKey, agentId, mode: is("run", "session"), threadRequested: flag };
  const proposal = record({ id: is("proposal-1"), kind: is("create", "update"), revision: is("1") });
  const bundle = record({ skillMd: record({ path: is("SKILL.md"), content: text }), files: is([]) });
  const targetType = is("skill", "plugin");

  return {
    middleware: {
      occasions: fc
        .tuple(calls, result, record({ runtime: is("openclaw"), ...session }, { sessionId, runId }))
        .map(([call, made, context]) => ({
          event: {
            toolCallId: "call-1",
            toolName: call.toolName,
            args: call.params,
            result: made,
            isError: made.isError === true,
          },
          context,
        })),
      answer: middlewareAnswer,
    },
    inbound_claim: {
      occasions: on(chat, { content: text, channel, isGroup: flag }, { body: text, senderId, accountId, threadId }),
      answer: exactly({ reply }, handled),
    },
    channel_pairing_requested: { occasions: on(chat, { channel, senderId, code: is("ABCD2345") }, { accountId }) },
    message_received: {
      occasions: on(chat, { from: senderId, content: text }, { timestamp, threadId, senderId, metadata: record({}) }),
    },
    before_dispatch: {
      occasions: on(chat, { content: text }, { body: text, channel, sessionKey, senderId, isGroup: flag }),
      answer: exactly({ text: string }, handled),
    },
    reply_dispatch: {
      occasions: on(
        record({}),
        { ctx: record({ Body: text, SessionKey: sessionKey }), sendPolicy: is("allow", "deny"), inboundAudio: flag },
        { runId, sessionKey },
      ),
      answer: exactly({ queuedFinal: boolean, counts: recordOf(number) }, handled),
    },
    reply_payload_sending: {
      occasions: on(
        chat,
        {
          payload: record({}, { text, mediaUrl: is("https://media.invalid/a.png") }),
          kind: is("final", "block", "tool"),
        },
        { channel, sessionKey },
      ),
      answer: exactly({ payload: reply, cancel: boolean, reason: string }),
    },
    message_sending: {
      occasions: on(chat, { to: senderId, content: text }, { replyToId: is("6"), threadId, metadata: record({}) }),
      answer: exactly({ content: string, cancel: boolean, cancelReason: string, metadata: object() }),
    },
    message_sent: {
      occasions: on(chat, { to: senderId, content: text, success: flag }, { error: text, messageId: is("8") }),
    },
    before_agent_reply: {
      occasions: on(agent, { cleanedBody: text }),
      answer: exactly({ reply, reason: string }, handled),
    },
    before_model_resolve: {
      occasions: on(agent, { prompt: text }, { attachments: list(record({ kind: is("image") })) }),
      answer: exactly(overrides),
    },
    agent_turn_prepare: {
      occasions: on(agent, { prompt: text, messages, queuedInjections: is([]) }),
      answer: exactly(promptContext),
    },
    heartbeat_prompt_contribution: {
      occasions: on(agent, session, { heartbeatName: is("heartbeat") }),
      answer: exactly(promptContext),
    },
    before_prompt_build: { occasions: on(agent, { prompt: text, messages }), answer: exactly(prompt) },
    before_agent_start: {
      occasions: on(agent, { prompt: text }, { runId, messages }),
      answer: exactly({ ...overrides, ...prompt }),
    },
    before_agent_run: {
      occasions: on(agent, { prompt: text, messages }, { systemPrompt: text, senderId, senderIsOwner: flag }),
      answer: either(
        has("outcome", "pass"),
        exactly({}, { outcome: anything }),
        exactly(
          { message: filled, category: filled, metadata: object() },
          { outcome: oneOf("pass", "block"), reason: filled },
        ),
      ),
    },
    llm_input: {
      occasions: on(
        agent,
        { runId, sessionId, ...model, prompt: text, historyMessages: messages, imagesCount: is(0, 1) },
        { systemPrompt: text },
      ),
    },
    model_call_started: { occasions: on(agent, modelCall, { sessionKey }) },
    model_call_ended: {
      occasions: on(agent, { ...modelCall, durationMs: count, outcome: is("completed", "error") }, { sessionKey }),
    },
    before_agent_finalize: {
      occasions: on(agent, { sessionId, stopHookActive: flag }, { runId, lastAssistantMessage: text, messages }),
      answer: exactly({
        action: oneOf("continue", "revise", "finalize"),
        reason: string,
        retry: exactly({ idempotencyKey: string, maxAttempts: number }, { instruction: string }),
      }),
    },
    agent_end: { occasions: on(agent, { messages, success: flag }, { error: text, durationMs: count, runId }) },
    llm_output: {
      occasions: on(
        agent,
        { runId, sessionId, ...model, assistantTexts: list(text) },
        { lastAssistant: assistant, usage: record({ ...tokens, total: count }) },
      ),
    },
    before_tool_call: { occasions: onCall(record({})), answer: exactly(toolCall) },
    after_tool_call: {
      occasions: onCall(fc.oneof(record({ result, durationMs: count }), record({ error: text, durationMs: count }))),
    },
    resolve_exec_env: {
      occasions: on(agent, { toolName: is("exec"), host: is("gateway", "sandbox", "node") }, { sessionKey }),
      answer: recordOf(string),
    },
    tool_result_persist: {
      occasions: fc.tuple(toolMessage, record(session)).map(([made, context]) => {
        const call = { toolName: made.toolName, toolCallId: made.toolCallId };
        return { event: { message: made, ...call }, context: { ...context, ...call } };
      }),
      answer: exactly({ message: anyMessage }),
    },
    before_message_write: {
      occasions: on(record(session), { message }),
      answer: exactly({ message: anyMessage, block: boolean }),
    },
    session_start: {
      occasions: on(record({ ...session, sessionId }), { sessionId, sessionKey }, { resumedFrom: sessionId }),
    },
    session_end: {
      occasions: on(
        record({ ...session, sessionId }),
        { sessionId, sessionKey, messageCount: count },
        { durationMs: count, reason: is("new", "reset", "idle", "deleted", "shutdown") },
      ),
    },
    before_reset: { occasions: on(agent, {}, { messages, reason: is("new", "reset") }) },
    before_compaction: {
      occasions: on(agent, { messageCount: count }, { tokenCount: count, compactingCount: count, messages }),
    },
    after_compaction: { occasions: on(agent, { messageCount: count, compactedCount: count }, { tokenCount: count }) },
    subagent_spawning: {
      occasions: on(subagent, spawn, { label: text }),
      answer: exactly(
        { threadBindingReady: boolean, deliveryOrigin: origin, error: string },
        { status: oneOf("ok", "error") },
      ),
    },
    subagent_spawned: { occasions: on(subagent, { ...spawn, runId }, { label: text }) },
    subagent_progress: { occasions: on(subagent, { phase: is("started", "ended"), runId, childSessionKey }) },
    subagent_delivery_target: {
      occasions: on(
        subagent,
        { childSessionKey, requesterSessionKey: sessionKey, expectsCompletionMessage: flag },
        { requesterOrigin: record({ channel, to: senderId }, { accountId, threadId }) },
      ),
      answer: exactly({ origin }),
    },
    subagent_ended: {
      occasions: on(
        subagent,
        { targetSessionKey: childSessionKey, targetKind: is("subagent", "acp"), reason: is("subagent-complete") },
        { outcome: is("ok", "error", "timeout", "killed"), error: text, runId },
      ),
    },
    cron_changed: {
      occasions: on(
        record({ workspaceDir }),
        { action: is("added", "updated", "removed", "started", "finished", "scheduled"), jobId: is("job-1") },
        { nextRunAtMs: timestamp },
      ),
    },
    before_install: {
      occasions: on(record({ targetType, requestKind: is("plugin-dir") }), {
        targetType,
        targetName: text,
        sourcePath: workspaceDir,
        sourcePathKind: is("directory"),
        request: record({ kind: is("plugin-dir"), mode: is("install", "update") }),
        builtinScan: is({ status: "ok", scannedFiles: 0, critical: 0, warn: 0, info: 0, findings: [] }),
      }),
      answer: exactly({ findings: listOf(finding), block: boolean, blockReason: string }),
    },
    skill_proposal_evaluate: {
      occasions: on(skill, {
        proposal,
        skill: record({ name: text }),
        candidate: bundle,
        reason: is("created", "revised", "manual", "apply"),
      }),
      answer: exactly({
        ...{ decision: oneOf("pass", "revise", "block"), decisionReason: string, summary: string },
        ...{ findings: listOf(object()), metrics: object(), evaluatorVersion: string, mode: string },
      }),
    },
    skill_proposal_changed: {
      occasions: on(skill, { eventId: is("event-1"), sequence: count, action: is("created"), proposal }),
    },
    skill_changed: { occasions: on(skill, { action: is("created", "updated", "removed"), source: is("workshop") }) },
  };
};
