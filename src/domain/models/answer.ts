import type { AssistantMessage, Message, TokenCounts, ToolCall, Usage } from "../contract/messages.js";
import { fromDeepJson, isRecord, isText, nestsDeeperThan } from "../data.js";
import { MAX_ARGUMENT_DEPTH } from "../tools/call.js";
import { toolCallsOf } from "../turns/messages.js";
import type { RawAnswer } from "./call.js";
import type { Model } from "./model.js";

/** No arguments at all are `{}`, unless the answer was cut before they began. Some models encode them twice. */
const argumentsOf = (json: string, wasCut: boolean): Pick<ToolCall, "arguments" | "unreadable"> => {
  const once = json.trim() === "" && !wasCut ? {} : fromDeepJson(json);
  const value = typeof once === "string" ? (fromDeepJson(once) ?? once) : once === null ? {} : once;
  const unreadable = (why: string) => ({ arguments: {}, unreadable: why });
  if (value === undefined) {
    return unreadable(wasCut ? "they were cut off at the limit of output tokens" : "they are not valid JSON");
  }
  if (!isRecord(value)) return unreadable("they are not a JSON object");
  return nestsDeeperThan(value, MAX_ARGUMENT_DEPTH) ? unreadable("they are nested too deeply") : { arguments: value };
};

const usageOf = (tokens: TokenCounts, prices: TokenCounts): Usage => {
  const of = (kind: keyof TokenCounts): number => (tokens[kind] * prices[kind]) / 1_000_000;
  const sum = (counts: TokenCounts): number => counts.input + counts.output + counts.cacheRead + counts.cacheWrite;
  const cost = { input: of("input"), output: of("output"), cacheRead: of("cacheRead"), cacheWrite: of("cacheWrite") };
  return { ...tokens, totalTokens: sum(tokens), cost: { ...cost, total: sum(cost) } };
};

/** Each tool call gets an id that no other in it or in `history` has. */
export const answerOf = (
  raw: RawAnswer,
  model: Model,
  history: ReadonlyArray<Message>,
  timestamp: number,
): AssistantMessage => {
  const taken = new Set(
    history.flatMap((message) => (message.role === "assistant" ? toolCallsOf(message).map(({ id }) => id) : [])),
  );
  const claim = (wanted: string): string => {
    let id = wanted;
    for (let n = taken.size; !isText(id) || taken.has(id); n++) id = `call_${timestamp.toString(36)}_${n}`;
    taken.add(id);
    return id;
  };
  const content = raw.content.flatMap((block): AssistantMessage["content"] => {
    if (block.type === "text") return block.text ? [block] : [];
    if (block.type === "thinking") return block.thinking || block.thinkingSignature ? [block] : [];
    const { json, id, ...call } = block;
    return [{ ...call, id: claim(id), ...argumentsOf(json, raw.wasCut && block === raw.content.at(-1)) }];
  });
  const callsTools = content.some(({ type }) => type === "toolCall");
  return {
    role: "assistant",
    content,
    api: model.api,
    provider: model.provider,
    model: model.id,
    usage: usageOf(raw.tokens, model.cost),
    stopReason: callsTools ? "toolUse" : raw.wasCut ? "length" : "stop",
    timestamp,
  };
};
