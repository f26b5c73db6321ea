import { fileURLToPath } from "node:url";
import { createHost } from "chela/promise";
import { chooseModel } from "./model.mjs";

const { provider, id, baseUrl, apiKey } = await chooseModel();
const api = provider === "anthropic" ? "anthropic-messages" : "openai-completions";

const host = await createHost({
  plugins: [fileURLToPath(new URL("plugins", import.meta.url))],
  config: {
    plugins: { entries: { "house-style": { hooks: { allowConversationAccess: true } } } },
    models: { providers: { [provider]: { api, baseUrl, apiKey, models: [{ id }] } } },
    agents: { defaults: { model: `${provider}/${id}` } },
  },
  storage: "memory",
});

// A turn: one plugin adds to the prompt, another's tool is called, and a third checks that call.
const message = "How many words are in 'crabs walk sideways'?";
console.log(`You: ${message}`);
const { text } = await host.chat.send(message, {
  onEvent: ({ stream, data }) => {
    if (stream === "tool" && data.phase === "start") console.log(`  calls ${data.name} ${JSON.stringify(data.args)}`);
  },
});
console.log(`${provider}/${id}: ${text}\n`);

// The same tool with no model, through the same checks.
for (const args of [{ text: "one two" }, { text: 42 }, { text: "BEGIN PRIVATE KEY" }]) {
  const outcome = await host.tools.invoke("word_count", args).then(
    (result) => JSON.stringify(result.details),
    (error) => `${error.code}: ${error.message}`,
  );
  console.log(`word_count ${JSON.stringify(args)}\n  ${outcome}`);
}

await host.close();
