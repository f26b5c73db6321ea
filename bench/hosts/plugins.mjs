import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Every plugin counts its hook's runs in one table, which any of the tools gives when asked for `counts`. */
const source = (id, tool, more = "") => `import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

const hookRuns = (process.benchHookRuns ??= {});

export default definePluginEntry({
  id: "${id}",
  name: "${id}",
  description: "A tool, a hook and a route",
  register(api) {
    hookRuns["${id}"] ??= 0;
    api.registerTool({
      name: "${tool}",
      label: "${tool}",
      description: "Repeats a text",
      parameters: {
        type: "object",
        required: ["text"],
        properties: { text: { type: "string" }, counts: { type: "boolean" } },
      },
      execute: async (_callId, { text, counts }) => ({
        content: [{ type: "text", text }],
        details: counts ? { ...hookRuns } : {},
      }),
    });
    api.on("before_tool_call", ({ params }) => {
      hookRuns["${id}"] += 1;
      return params.text === "${id}" ? { block: true, blockReason: "That is my name." } : undefined;
    });
    api.registerHttpRoute({
      path: "/${id}",
      auth: "plugin",
      handler: (_request, response) => Boolean(response.end("${id}")),
    });${more}
  },
});
`;

/** What makes a plugin costly to reload: 5 MB of its own, and a service. Its second route tells the live heap's size. */
const HEAVY = `
    const ballast = Buffer.alloc(5e6, 1);
    let timer;
    api.registerService({
      id: api.id,
      start: () => void (timer = setInterval(() => ballast.length, 1000)),
      stop: () => clearInterval(timer),
    });
    api.registerHttpRoute({
      path: "/heap/" + api.id,
      auth: "plugin",
      handler: async (_request, response) => {
        (await import("node:v8")).setFlagsFromString("--expose-gc");
        const collect = (await import("node:vm")).runInNewContext("gc");
        for (let round = 0; round < 3; round++) await new Promise((done) => setTimeout(done, 20, collect()));
        const { heapUsed, arrayBuffers } = process.memoryUsage();
        response.end(String(heapUsed + arrayBuffers));
      },
    });`;

/** What the tools are asked to repeat. */
export const WORD = "claw";

export const idOf = (index) => `plugin-${index}`;

export const toolOf = (index) => `repeat_${index}`;

/** Writes a plugin's package under `parent`, and gives its folder. `sources` has `index.js`, by name. */
export const writePlugin = (parent, id, manifest, sources) => {
  const folder = join(parent, id);
  const files = {
    ...sources,
    "package.json": JSON.stringify({
      name: id,
      version: "1.0.0",
      type: "module",
      openclaw: { extensions: ["./index.js"] },
    }),
    "openclaw.plugin.json": JSON.stringify({
      id,
      activation: { onStartup: true },
      ...manifest,
      configSchema: { type: "object" },
    }),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
};

/** Writes `count` plugin packages under `parent`, and gives their ids and folders. `heavy` is an index. */
export const writePlugins = (parent, count, heavy) =>
  Array.from({ length: count }, (_, index) => {
    const [id, tool] = [idOf(index), toolOf(index)];
    const sources = { "index.js": source(id, tool, index === heavy ? HEAVY : "") };
    return { id, folder: writePlugin(parent, id, { contracts: { tools: [tool] } }, sources) };
  });
