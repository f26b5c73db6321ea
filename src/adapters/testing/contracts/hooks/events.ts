/** Events as hosts really send them. A member is left out only where a host may leave it out. */
import * as fc from "effect/FastCheck";
import type { PluginHookName } from "../../../../domain/contract/hooks.js";
import { plainStrings } from "../tools/strings.js";

type Values = fc.Arbitrary<unknown>;
type Members = Readonly<Record<string, Values>>;
type Data = Record<string, unknown>;

export interface Occasion {
  readonly event: Data;
  readonly context: Data;
}

export interface ToolCall {
  readonly toolName: string;
  readonly params: unknown;
}

/** The host sends these once in a plugin's life, so they are not made up. */
export const LIFE_HOOKS = ["gateway_start", "gateway_stop", "deactivate", "cron_reconciled"] as const;

export type MadeUpHook = Exclude<PluginHookName, (typeof LIFE_HOOKS)[number]>;

const is = fc.constantFrom;
const flag = fc.boolean();
const count = fc.nat(500);
const list = (item: Values, minLength = 0): Values => fc.array(item, { minLength, maxLength: 4 });

export const record = (always: Members, sometimes: Members = {}): fc.Arbitrary<Data> =>
  fc
    .record({
      ...always,
      ...Object.fromEntries(
        Object.entries(sometimes).map(([key, values]) => [key, fc.option(values, { nil: undefined, freq: 2 })]),
      ),
    })
    .map((made) => Object.fromEntries(Object.entries(made).filter(([, value]) => value !== undefined)));

/** Text with the plugin's own words in it. */
export const textsWith = (words: ReadonlyArray<string>): fc.Arbitrary<string> =>
  fc.array(plainStrings(words), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(" "));

export interface Occasions {
  readonly hooks: Readonly<Record<MadeUpHook, fc.Arbitrary<Occasion>>>;
  readonly middleware: fc.Arbitrary<Occasion>;
}

export const occasionsOf = (text: Values, calls: fc.Arbitrary<ToolCall>, workspace: string): Occasions => {
  const [runId, sessionId, agentId, toolCallId] = [
    is("run-1", "run-2"),
    is("session-1", "session-2"),
    is("main"),
    is("call-1"),
  ];
  const sessionKey = is(
    "agent:main:main",
    "agent:main:telegram:group:42",
    "agent:main:cron:job-1",
    "agent:main:subagent:1",
  );
  const childSessionKey = is("agent:main:subagent:2");
  const [channel, senderId, accountId] = [is("telegram", "discord", "webchat"), is("1001", "U02"), is("default")];
  const [workspaceDir, timestamp] = [is(workspace), is(1_700_000_000_000)];
  const model = { provider: is("openai", "anthropic"), model: is("small", "large") };
  const threadId = is<unknown>("7", 7);

  const textBlock = record({ type: is("text"), text });
  const block = fc.oneof(
    textBlock,
    textBlock,
    record({ type: is("image"), data: is("AAAA"), mimeType: is("image/png") }),
  );
  const tokens = { input: count, output: count, cacheRead: is(0), cacheWrite: is(0) };
  const cost = is({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 });
  const toolUse = calls.map(({ toolName, params }) => ({
    type: "toolCall",
    id: "call-1",
    name: toolName,
    arguments: params,
  }));
  const assistant = record({
    role: is("assistant"),
    content: list(fc.oneof(textBlock, record({ type: is("thinking"), thinking: text }), toolUse)),
    ...model,
    api: is("openai-completions"),
    usage: record({ ...tokens, totalTokens: count, cost }),
    stopReason: is("stop", "toolUse"),
    timestamp,
  });
  const toolName = calls.map((call) => call.toolName);
  const details = record({}, { status: is("ok", "error") });
  const toolMessage = record(
    { role: is("toolResult"), toolCallId, toolName, content: list(block), isError: flag, timestamp },
    { details },
  );
  const message = fc.oneof(
    record({ role: is("user"), content: fc.oneof(text, list(block, 1)), timestamp }),
    assistant,
    toolMessage,
  );
  const messages = list(message);
  const result = record({ content: list(block), details }, { isError: flag });

  const session = { agentId, sessionKey };
  const agent = record(
    { ...session, sessionId, workspaceDir },
    {
      runId,
      trigger: is("user", "heartbeat", "cron"),
      channel,
      messageProvider: channel,
      channelId: is("42"),
      senderId,
    },
  );
  const chat = record({ channelId: channel }, { accountId, conversationId: is("42"), sessionKey, senderId });
  const requester = record({ channel, senderIsOwner: flag }, { accountId, senderId });
  const subagent = record({}, { runId, childSessionKey, requesterSessionKey: sessionKey });
  const skill = record({ workspaceDir }, { agentId });
  const on = (context: fc.Arbitrary<Data>, always: Members, sometimes?: Members): fc.Arbitrary<Occasion> =>
    fc.record({ event: record(always, sometimes), context });
  const onCall = (rest: fc.Arbitrary<Data>): fc.Arbitrary<Occasion> =>
    fc.tuple(calls, rest, record(session, { sessionId, runId, requester })).map(([call, more, context]) => ({
      event: { ...call, toolCallId: "call-1", ...more },
      context: { toolName: call.toolName, toolCallId: "call-1", ...context },
    }));

  const modelCall = { runId, callId: toolCallId, ...model };
  const spawn = { childSessionKey, agentId, mode: is("run", "session"), threadRequested: flag };
  const proposal = record({ id: is("proposal-1"), kind: is("create", "update"), revision: is("1") });
  const bundle = record({ skillMd: record({ path: is("SKILL.md"), content: text }), files: is([]) });
  const targetType = is("skill", "plugin");

  return {
    middleware: fc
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
    hooks: {
      inbound_claim: on(chat, { content: text, channel, isGroup: flag }, { body: text, senderId, accountId, threadId }),
      channel_pairing_requested: on(chat, { channel, senderId, code: is("ABCD2345") }, { accountId }),
      message_received: on(
        chat,
        { from: senderId, content: text },
        { timestamp, threadId, senderId, metadata: record({}) },
      ),
      before_dispatch: on(chat, { content: text }, { body: text, channel, sessionKey, senderId, isGroup: flag }),
      reply_dispatch: on(
        record({}),
        { ctx: record({ Body: text, SessionKey: sessionKey }), sendPolicy: is("allow", "deny"), inboundAudio: flag },
        { runId, sessionKey },
      ),
      reply_payload_sending: on(
        chat,
        {
          payload: record({}, { text, mediaUrl: is("https://media.invalid/a.png") }),
          kind: is("final", "block", "tool"),
        },
        { channel, sessionKey },
      ),
      message_sending: on(
        chat,
        { to: senderId, content: text },
        { replyToId: is("6"), threadId, metadata: record({}) },
      ),
      message_sent: on(chat, { to: senderId, content: text, success: flag }, { error: text, messageId: is("8") }),
      before_agent_reply: on(agent, { cleanedBody: text }),
      before_model_resolve: on(agent, { prompt: text }, { attachments: list(record({ kind: is("image") })) }),
      agent_turn_prepare: on(agent, { prompt: text, messages, queuedInjections: is([]) }),
      heartbeat_prompt_contribution: on(agent, session, { heartbeatName: is("heartbeat") }),
      before_prompt_build: on(agent, { prompt: text, messages }),
      before_agent_start: on(agent, { prompt: text }, { runId, messages }),
      before_agent_run: on(agent, { prompt: text, messages }, { systemPrompt: text, senderId, senderIsOwner: flag }),
      llm_input: on(
        agent,
        { runId, sessionId, ...model, prompt: text, historyMessages: messages, imagesCount: is(0, 1) },
        { systemPrompt: text },
      ),
      model_call_started: on(agent, modelCall, { sessionKey }),
      model_call_ended: on(
        agent,
        { ...modelCall, durationMs: count, outcome: is("completed", "error") },
        { sessionKey },
      ),
      before_agent_finalize: on(
        agent,
        { sessionId, stopHookActive: flag },
        { runId, lastAssistantMessage: text, messages },
      ),
      agent_end: on(agent, { messages, success: flag }, { error: text, durationMs: count, runId }),
      llm_output: on(
        agent,
        { runId, sessionId, ...model, assistantTexts: list(text) },
        { lastAssistant: assistant, usage: record({ ...tokens, total: count }) },
      ),
      before_tool_call: onCall(record({})),
      after_tool_call: onCall(
        fc.oneof(record({ result, durationMs: count }), record({ error: text, durationMs: count })),
      ),
      resolve_exec_env: on(agent, { toolName: is("exec"), host: is("gateway", "sandbox", "node") }, { sessionKey }),
      tool_result_persist: fc.tuple(toolMessage, record(session)).map(([made, context]) => {
        const call = { toolName: made.toolName, toolCallId: made.toolCallId };
        return { event: { message: made, ...call }, context: { ...context, ...call } };
      }),
      before_message_write: on(record(session), { message }),
      session_start: on(record({ ...session, sessionId }), { sessionId, sessionKey }, { resumedFrom: sessionId }),
      session_end: on(
        record({ ...session, sessionId }),
        { sessionId, sessionKey, messageCount: count },
        { durationMs: count, reason: is("new", "reset", "idle", "deleted", "shutdown") },
      ),
      before_reset: on(agent, {}, { messages, reason: is("new", "reset") }),
      before_compaction: on(agent, { messageCount: count }, { tokenCount: count, compactingCount: count, messages }),
      after_compaction: on(agent, { messageCount: count, compactedCount: count }, { tokenCount: count }),
      subagent_spawning: on(subagent, spawn, { label: text }),
      subagent_spawned: on(subagent, { ...spawn, runId }, { label: text }),
      subagent_progress: on(subagent, { phase: is("started", "ended"), runId, childSessionKey }),
      subagent_delivery_target: on(
        subagent,
        { childSessionKey, requesterSessionKey: sessionKey, expectsCompletionMessage: flag },
        { requesterOrigin: record({ channel, to: senderId }, { accountId, threadId }) },
      ),
      subagent_ended: on(
        subagent,
        { targetSessionKey: childSessionKey, targetKind: is("subagent", "acp"), reason: is("subagent-complete") },
        { outcome: is("ok", "error", "timeout", "killed"), error: text, runId },
      ),
      cron_changed: on(
        record({ workspaceDir }),
        { action: is("added", "updated", "removed", "started", "finished", "scheduled"), jobId: is("job-1") },
        { nextRunAtMs: timestamp },
      ),
      before_install: on(record({ targetType, requestKind: is("plugin-dir") }), {
        targetType,
        targetName: text,
        sourcePath: workspaceDir,
        sourcePathKind: is("directory"),
        request: record({ kind: is("plugin-dir"), mode: is("install", "update") }),
        builtinScan: is({ status: "ok", scannedFiles: 0, critical: 0, warn: 0, info: 0, findings: [] }),
      }),
      skill_proposal_evaluate: on(skill, {
        proposal,
        skill: record({ name: text }),
        candidate: bundle,
        reason: is("created", "revised", "manual", "apply"),
      }),
      skill_proposal_changed: on(skill, { eventId: is("event-1"), sequence: count, action: is("created"), proposal }),
      skill_changed: on(skill, { action: is("created", "updated", "removed"), source: is("workshop") }),
    },
  };
};
