// Opens a test subject, makes one call and closes it, for a round, whenever its parent asks.
import { once } from "node:events";
import { join } from "node:path";

const ROUND_MS = 300;
const [name] = process.argv.slice(2);
const args = { text: "one two three" };
const parameters = { type: "object", required: ["text"], properties: { text: { type: "string" } } };
const count = ({ text }) => ({ words: text.split(" ").length });

const onFastify = (options) => async () => {
  const { default: fastify } = await import("fastify");
  return async () => {
    const app = fastify();
    app.register(async (plugin) => plugin.post("/count", options, async ({ body }) => count(body)));
    const response = await app.inject({ method: "POST", url: "/count", payload: args });
    await app.close();
    return response.json();
  };
};

const onKit = (plugin) => async () => {
  const { createTestHost } = await import("chela/testing");
  return async () => {
    const host = await createTestHost(plugin);
    const { details } = await host.tools.invoke("word_count", args);
    await host.close();
    return details;
  };
};

const execute = async (_id, given) => ({ content: [], details: count(given) });
const register = (api) => api.registerTool({ name: "word_count", description: "Counts", parameters, execute });

const subjects = {
  fastify: onFastify({}),
  fastifyWithSchema: onFastify({ schema: { body: parameters } }),
  entry: onKit({ id: "word-count", register }),
  folder: onKit(join(import.meta.dirname, "../../examples/plugins/word-count")),
};

const cycle = await subjects[name]();

process.on("message", async () => {
  let cycles = 0;
  const began = performance.now();
  for (; performance.now() - began < ROUND_MS; cycles++) {
    if ((await cycle()).words !== 3) throw new Error(`${name} gave a wrong answer.`);
  }
  process.send({ name, ms: (performance.now() - began) / cycles });
});
process.send({ name });
await once(process, "disconnect");
process.exit();
