/** What the samples' events are made of. */
import * as fc from "effect/FastCheck";
import { definedFields } from "../../../../domain/data.js";
import { plainStrings } from "../tools/strings.js";

export type Values = fc.Arbitrary<unknown>;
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

export const is = fc.constantFrom;
export const flag = fc.boolean();
export const count = fc.nat(500);
export const list = (item: Values, minLength = 0): Values => fc.array(item, { minLength, maxLength: 4 });

export const record = (always: Members, sometimes: Members = {}): fc.Arbitrary<Data> =>
  fc
    .record({
      ...always,
      ...Object.fromEntries(
        Object.entries(sometimes).map(([key, values]) => [key, fc.option(values, { nil: undefined, freq: 2 })]),
      ),
    })
    .map((made) => definedFields(made));

/** Text with the plugin's own words in it. */
export const textsWith = (words: ReadonlyArray<string>): fc.Arbitrary<string> =>
  fc.array(plainStrings(words), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(" "));

/** An event with the members that it has `always`, and those that it has `sometimes`. */
export const on = (context: fc.Arbitrary<Data>, always: Members, sometimes?: Members): fc.Arbitrary<Occasion> =>
  fc.record({ event: record(always, sometimes), context });

/** The values that many events have, with the plugin's own `text` and tool `calls` in them. */
export const valuesOf = (text: Values, calls: fc.Arbitrary<ToolCall>, workspace: string) => {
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
  const onCall = (rest: fc.Arbitrary<Data>): fc.Arbitrary<Occasion> =>
    fc.tuple(calls, rest, record(session, { sessionId, runId, requester })).map(([call, more, context]) => ({
      event: { ...call, toolCallId: "call-1", ...more },
      context: { toolName: call.toolName, toolCallId: "call-1", ...context },
    }));

  return {
    ...{ runId, sessionId, agentId, toolCallId, sessionKey, childSessionKey, workspaceDir, timestamp },
    ...{ channel, senderId, accountId, threadId, model, tokens, assistant, toolMessage, message, messages, result },
    contexts: { session, agent, chat, subagent, skill },
    onCall,
  };
};
