import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { toolOf, WORD } from "./plugins.mjs";

/** OpenClaw puts a message of its own after a tool's result, so the last one does not tell. */
const nextMessage = (messages, serial) => {
  const last = messages.findLastIndex(({ role }) => role === "assistant");
  const result = messages[last]?.tool_calls && messages.slice(last).find(({ role }) => role === "tool");
  if (result) return { content: `The tool said ${JSON.stringify(result.content).includes(WORD) ? WORD : "nothing"}.` };
  const call = { name: toolOf(0), arguments: JSON.stringify({ text: WORD }) };
  return { tool_calls: [{ index: 0, id: `call${serial}`, type: "function", function: call }] };
};

/** One message, as the event stream of OpenAI's chat completions. */
export const streamOf = (message, id) => {
  const event = (rest) => `data: ${JSON.stringify({ id, object: "chat.completion.chunk", ...rest })}\n\n`;
  const end = { index: 0, delta: {}, finish_reason: message.tool_calls ? "tool_calls" : "stop" };
  return (
    event({ choices: [{ index: 0, delta: { role: "assistant", ...message }, finish_reason: null }] }) +
    event({ choices: [end], usage: { prompt_tokens: 10, completion_tokens: 2, total_tokens: 12 } }) +
    "data: [DONE]\n\n"
  );
};

/** A model that answers at once: it calls the first plugin's tool, and then says what that gave. */
export const startModel = async () => {
  let serial = 0;
  const server = createServer(async (request, response) => {
    const message = nextMessage((await json(request)).messages, ++serial);
    response.setHeader("content-type", "text/event-stream").end(streamOf(message, `m${serial}`));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const models = [{ id: "instant", name: "Instant", contextWindow: 2_000_000, maxTokens: 4096 }];
  return {
    gateway: { http: { endpoints: { chatCompletions: { enabled: true } } } },
    models: { providers: { bench: { baseUrl, apiKey: "none", api: "openai-completions", models } } },
    agents: { defaults: { model: { primary: "bench/instant" } } },
  };
};
