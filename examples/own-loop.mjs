// An application that has its own agent loop, here the `ai` package's, with Chela's plugins taking part.
// It needs `npm install ai@6 @ai-sdk/openai-compatible@2`.
import { fileURLToPath } from "node:url";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { jsonSchema, stepCountIs, streamText, tool, wrapLanguageModel } from "ai";
import { createHost } from "chela/promise";
import { chooseModel } from "./model.mjs";

const { provider, id, baseUrl, apiKey } = await chooseModel();
const models = createOpenAICompatible({ name: provider, baseURL: baseUrl, apiKey });
const host = await createHost({ config: fileURLToPath(new URL("chela.json5", import.meta.url)), storage: "memory" });

const toolsOf = (run) =>
  Object.fromEntries(
    run.tools.map(({ name, description, parameters }) => [
      name,
      tool({
        description,
        inputSchema: jsonSchema(parameters),
        execute: async (args, { toolCallId, abortSignal }) => {
          const { content } = await run.callTool(name, args, { toolCallId, signal: abortSignal });
          return content.map(({ text }) => text).join("\n");
        },
      }),
    ]),
  );

const answer = async (prompt) => {
  const run = await host.runs.open({ prompt, model: { provider, id }, systemPrompt: "You are an editor." });
  try {
    const middleware = { specificationVersion: "v3", wrapStream: ({ doStream }) => run.modelCall(doStream) };
    const text = await (run.reply?.text ??
      streamText({
        model: wrapLanguageModel({ model: models(run.model.id), middleware }),
        system: run.systemPrompt,
        prompt: run.prompt,
        tools: toolsOf(run),
        stopWhen: stepCountIs(8),
      }).text);
    await run.end({ text });
    return text;
  } catch (error) {
    await run.end({ error });
    throw error;
  }
};

console.log(await answer("How many words are in 'crabs walk sideways'?"));
await host.close();
