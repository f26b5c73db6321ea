// Chooses the examples' model: the one that the environment names, or else a stand-in that needs no key.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const textOf = ({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text).join(""));

/** It is no model. It counts the quoted words with the tool, and signs as the prompt tells it to. */
const nextMessage = (messages) => {
  const prompt = textOf(messages.findLast(({ role }) => role === "user"));
  const last = messages.at(-1);
  if (last.role === "tool") {
    const signature = /Sign your answer with "(.*)"/.exec(prompt)?.[1] ?? "nobody";
    return { content: `That is ${JSON.parse(textOf(last)).words} words. -- ${signature}` };
  }
  const call = { name: "word_count", arguments: JSON.stringify({ text: /'(.*)'/.exec(prompt)?.[1] ?? prompt }) };
  return { tool_calls: [{ index: 0, id: "call-1", type: "function", function: call }] };
};

/** Speaks OpenAI's streaming chat format on a loopback port, and does not keep the process alive. */
const startStandIn = async () => {
  const server = createServer(async (request, response) => {
    const delta = nextMessage((await json(request)).messages);
    const chunk = { choices: [{ index: 0, delta, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }] };
    response.writeHead(200, { "content-type": "text/event-stream", connection: "close" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
};

export const chooseModel = async (
  { MODEL, MODEL_URL, MODEL_API_KEY, OPENAI_API_KEY, ANTHROPIC_API_KEY } = process.env,
) => {
  if (MODEL_URL) return { provider: "local", id: MODEL ?? "default", baseUrl: MODEL_URL, apiKey: MODEL_API_KEY };
  if (OPENAI_API_KEY) {
    return {
      provider: "openai",
      id: MODEL ?? "gpt-5-mini",
      baseUrl: "https://api.openai.com/v1",
      apiKey: OPENAI_API_KEY,
    };
  }
  if (ANTHROPIC_API_KEY) {
    const id = MODEL ?? "claude-haiku-4-5";
    return { provider: "anthropic", id, baseUrl: "https://api.anthropic.com/v1", apiKey: ANTHROPIC_API_KEY };
  }
  return { provider: "stand-in", id: "scripted", baseUrl: await startStandIn() };
};
