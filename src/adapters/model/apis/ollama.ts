/** Ollama's own `/api/chat`. Its answer is one JSON document to a line, and a tool call comes whole. */
import type { Message } from "../../../domain/contract/messages.js";
import { fromJson, getIn, isRecord, stringAt } from "../../../domain/data.js";
import { type ApiCall, CallFailure, type RawAnswer } from "../../../domain/models/call.js";
import { textOf, toolCallsOf } from "../../../domain/turns/messages.js";
import type { ModelApi } from "../../../services/ports/model-apis.js";
import { bearer, effortOf } from "../dialect.js";
import { type Exchange, httpApi } from "../exchange.js";
import { toolsOf } from "../prompt.js";
import { Reading } from "../reading.js";

/** The `params` that Ollama takes as `options`. */
const OPTIONS = `num_ctx num_keep num_batch num_gpu num_thread main_gpu use_mmap seed stop top_k top_p min_p typical_p
  repeat_last_n repeat_penalty presence_penalty frequency_penalty`.split(/\s+/);

const unlessEmpty = <A>(list: A[]): A[] | undefined => (list.length > 0 ? list : undefined);

const wireMessage = (message: Message): object => {
  const content = textOf(message);
  if (message.role === "assistant") {
    const thoughts = message.content.flatMap((block) => (block.type === "thinking" ? block.thinking : []));
    const calls = toolCallsOf(message).map((call) => ({
      id: call.id,
      function: { name: call.name, arguments: call.arguments },
    }));
    return { role: "assistant", content, thinking: thoughts.join("") || undefined, tool_calls: unlessEmpty(calls) };
  }
  const blocks = typeof message.content === "string" ? [] : message.content;
  const images = unlessEmpty(blocks.flatMap((block) => (block.type === "image" ? block.data : [])));
  if (message.role === "user") return { role: "user", content, images };
  return { role: "tool", content, images, tool_name: message.toolName, tool_call_id: message.toolCallId };
};

/** Only gpt-oss takes a level. Others think unless they are told not to. */
const thinkOf = (call: ApiCall): unknown => {
  const { model, params } = call.route;
  const level = effortOf(call);
  if (!level) return getIn(params, ["think"]) ?? getIn(params, ["thinking"]);
  return model.id.includes("gpt-oss") ? ({ minimal: "low", xhigh: "high" }[level] ?? level) : true;
};

const bodyOf = (call: ApiCall): object => {
  const { request, route } = call;
  const { model, params, provider } = route;
  const listed = provider.models?.find((row) => getIn(row, ["id"]) === model.id);
  const given = OPTIONS.map((name) => [name, getIn(params, [name])]).filter(([, value]) => value !== undefined);
  return {
    model: model.id,
    stream: true,
    messages: [
      ...(request.systemPrompt ? [{ role: "system", content: request.systemPrompt }] : []),
      ...request.messages.map(wireMessage),
    ],
    tools: toolsOf(request)?.map(({ type, name, description, inputSchema: parameters }) => ({
      type,
      function: { name, description, parameters },
    })),
    format: request.json && (getIn(request.json, ["schema"]) ?? "json"),
    think: thinkOf(call),
    keep_alive: getIn(params, ["keep_alive"]),
    options: {
      // Ollama sets memory aside for all of it, so a mere `contextWindow` does not ask for it.
      num_ctx: getIn(listed, ["contextTokens"]) ?? provider.contextTokens,
      num_predict: request.maxTokens,
      temperature: request.temperature,
      top_p: params.topP,
      ...Object.fromEntries(given),
    },
  };
};

async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let open = "";
  for await (const chunk of chunks) {
    const [first, ...others] = decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [open + first, ...others];
    open = lines.pop() ?? "";
    yield* lines;
  }
  yield open;
}

const countOf = (value: unknown): number => (Number.isFinite(value) ? Number(value) : 0);

const take = (reading: Reading, line: string): void => {
  const part = fromJson(line);
  if (!isRecord(part)) throw new CallFailure({ kind: "broken", detail: "a line of it is not JSON" });
  if (part.error) throw new CallFailure({ kind: "reported", detail: line });
  const thinking = stringAt(part, "message", "thinking");
  if (thinking) reading.take({ type: "reasoning-delta", id: "", delta: thinking });
  reading.take({ type: "text-delta", id: "", delta: stringAt(part, "message", "content") });
  for (const call of [getIn(part, ["message", "tool_calls"]) ?? []].flat()) {
    const given = getIn(call, ["function", "arguments"]) ?? {};
    const input = typeof given === "string" ? given : JSON.stringify(given);
    const toolName = stringAt(call, "function", "name");
    reading.take({ type: "tool-call", toolCallId: stringAt(call, "id"), toolName, input });
  }
  if (part.done !== true) return;
  reading.take({
    type: "finish",
    finishReason: { unified: part.done_reason === "length" ? "length" : "stop", raw: stringAt(part, "done_reason") },
    usage: {
      inputTokens: { total: countOf(part.prompt_eval_count), noCache: undefined, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: countOf(part.eval_count), text: undefined, reasoning: undefined },
    },
  });
};

const converse = async (call: ApiCall, exchange: Exchange): Promise<RawAnswer> => {
  const { chunks } = await exchange.post({ "content-type": "application/json" }, JSON.stringify(bodyOf(call)));
  const reading = new Reading(call.onDelta);
  for await (const line of linesOf(chunks)) if (line.trim()) take(reading, line);
  return reading.answer();
};

export const api: ModelApi = httpApi(
  { path: (base) => `${base.replace(/\/(?:v1|api)$/, "")}/api/chat`, authorize: bearer },
  converse,
);
