/** Small models sometimes write a tool call out as text, though the API has a place for it. */
import { randomUUID } from "node:crypto";
import type { AssistantMessage, ToolCall } from "../../../../../domain/contract/messages.js";
import type { AssistantMessageEvent } from "../../../../../domain/contract/model-stream.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { fromJson, isRecord } from "../../../../../domain/data.js";
import { streamSimple } from "../../llm/calls.js";
import type { StreamFn } from "../types.js";
import { relay } from "./relay.js";

/** A longer text is not held back, and stays text. */
const MAX_CALL_CHARS = 256_000;

/** How a call of `name` may start, and what must end it. */
const spellingsOf = (name: string): Array<{ name: string; start: string; end: RegExp }> =>
  [
    { start: `[tool:${name}]`, end: /^\s*(?:\[END_TOOL_REQUEST\]|<\/function>)?/ },
    { start: `[${name}]\n`, end: /^\s*(?:\[END_TOOL_REQUEST\]|\[\/[\w-]+\]|<\/function>)/ },
    { start: `<function=${name}>`, end: /^\s*<\/function>/ },
    ...["commentary", "analysis", "final"].flatMap((channel) =>
      ["", "<|channel|>"].map((mark) => ({ start: `${mark}${channel} to=${name} code`, end: /^\s*(?:<\|call\|>)?/ })),
    ),
  ].map((spelling) => ({ ...spelling, name }));

type Spelling = ReturnType<typeof spellingsOf>[number];

/** The JSON object or the `<parameter=…>` elements that `text` starts with, and what follows. */
const readArguments = (text: string): [values: unknown, rest: string] => {
  if (!text.startsWith("{")) {
    const found = [...text.matchAll(/\s*<parameter=([\w.:-]+)>\n?(.*?)\n?<\/parameter>/gsy)];
    const length = found.reduce((sum, [whole]) => sum + whole.length, 0);
    return [Object.fromEntries(found.map(([, name, value]) => [name, value])), text.slice(length)];
  }
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"?|[{}]/gs)) {
    depth += Number(token === "{") - Number(token === "}");
    if (depth === 0) return [fromJson(text.slice(0, index + 1)), text.slice(index + 1)];
  }
  return [undefined, ""];
};

/** The calls that make up the whole of `text`. With anything else in it there are none: it may only quote a call. */
const readCalls = (text: string, spellings: readonly Spelling[]): ToolCall[] => {
  const calls: ToolCall[] = [];
  for (let rest = text.trim(); rest; ) {
    const spelling = spellings.find(({ start }) => rest.startsWith(start));
    if (!spelling) return [];
    const body = rest.slice(spelling.start.length).replace(/^\s*(?:<\|message\|>\s*)?/, "");
    const [values, after] = readArguments(body);
    const [end] = spelling.end.exec(after) ?? [];
    if (!isRecord(values) || end === undefined || (after === body && !end)) return [];
    const id = `call_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
    calls.push({ type: "toolCall", id, name: spelling.name, arguments: values });
    rest = after.slice(end.length).trimStart();
  }
  return calls;
};

const promoted = (message: AssistantMessage, spellings: readonly Spelling[]): AssistantMessageEvent[] | undefined => {
  if (message.stopReason !== "stop") return undefined;
  const text = message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  const calls = text.length > MAX_CALL_CHARS ? [] : readCalls(text, spellings);
  if (calls.length === 0) return undefined;
  const kept = message.content.filter((block) => block.type !== "text");
  const partial: AssistantMessage = { ...message, content: [...kept, ...calls], stopReason: "toolUse" };
  const events = calls.flatMap((toolCall, index): AssistantMessageEvent[] => {
    const block = { contentIndex: kept.length + index, partial };
    return [
      { type: "toolcall_start", ...block },
      { type: "toolcall_delta", delta: JSON.stringify(toolCall.arguments), ...block },
      { type: "toolcall_end", toolCall, ...block },
    ];
  });
  return [...events, { type: "done", reason: "toolUse", message: partial }];
};

/** An answer that is nothing but calls of offered tools becomes those calls. Text waits while it may yet be one. */
export const createPlainTextToolCallCompatWrapper =
  (baseStreamFn: StreamFn = streamSimple as StreamFn): StreamFn =>
  (...call) => {
    const spellings: Spelling[] = (call[1].tools ?? []).flatMap((tool: Open) => spellingsOf(tool.name));
    if (spellings.length === 0) return baseStreamFn(...call);
    const held: AssistantMessageEvent[] = [];
    let [text, mayBeCall] = ["", true];
    return relay(baseStreamFn, call, (event) => {
      if (mayBeCall && event.type === "text_delta") {
        text = (text + event.delta).trimStart();
        const fits = ({ start }: Spelling): boolean => text.startsWith(start) || start.startsWith(text);
        mayBeCall = text.length <= MAX_CALL_CHARS && spellings.some(fits);
      }
      if (event.type === "done") return promoted(event.message, spellings) ?? [...held, event];
      if (!mayBeCall || event.type === "error") return [...held.splice(0), event];
      if (!event.type.startsWith("text_")) return [event];
      held.push(event);
      return [];
    });
  };
