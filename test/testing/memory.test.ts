import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, it, onTestFinished } from "vitest";
import { createHost } from "../../src/adapters/presets/memory.js";
import { inline, refusal } from "../support/host.js";

const PROGRAM = `
  import { createHost } from "./src/adapters/presets/memory.js";
  import { definePluginEntry } from "./src/adapters/plugin-sdk/plugin-entry.js";
  import { createPluginRuntimeStore } from "./src/adapters/plugin-sdk/runtime-store.js";
  import { defineToolPlugin } from "./src/adapters/plugin-sdk/tool-plugin.js";
  import { Type } from "typebox";

  const count = defineToolPlugin({
    id: "count", name: "Count", description: "Counts",
    tools: (tool) => [tool({
      name: "count", description: "Counts", parameters: Type.Object({ text: Type.String() }),
      execute: ({ text }) => ({ words: text.split(" ").length }),
    })],
  });
  const runtimes = createPluginRuntimeStore({ pluginId: "guard", errorMessage: "No runtime." });
  const guard = definePluginEntry({
    id: "guard", name: "Guard", description: "Guards",
    register(api) {
      runtimes.setRuntime(api.runtime);
      api.on("before_tool_call", async ({ params }) => {
        await runtimes.getRuntime().state.openKeyedStore({ namespace: "seen", maxEntries: 5 }).register("last", params.text);
        return { block: params.text === "no" };
      });
    },
  });
  const model = ({ messages }) =>
    messages.length === 1 ? { toolCalls: [{ name: "count", arguments: { text: "a b c" } }] } : messages.at(-1).content[0].text;

  (async () => {
    const host = await createHost({ plugins: [{ entry: count }, { entry: guard }], model });
    const codeOf = (args) => host.tools.invoke("count", args).catch(({ code }) => code);
    const answers = [(await host.tools.invoke("count", { text: "a b" })).details, await codeOf({}), await codeOf({ text: "no" })];
    answers.push(JSON.parse((await host.chat.send("Count")).text));
    await host.close();
    return JSON.stringify(answers);
  })().then(done, failed);
`;

/** What every JavaScript platform has, beside the language. */
const WEB =
  "AbortController AbortSignal TextDecoder TextEncoder URL URLSearchParams clearTimeout console crypto performance queueMicrotask setTimeout structuredClone";

it("bundles for a neutral platform, and runs tools, hooks and a turn where there is no Node", async () => {
  const { outputFiles } = await build({
    stdin: { contents: PROGRAM, resolveDir: process.cwd() },
    bundle: true,
    platform: "neutral",
    mainFields: ["module", "main"],
    format: "iife",
    write: false,
    logLevel: "silent",
  });
  const globals = Object.fromEntries(WEB.split(" ").map((name) => [name, globalThis[name]]));
  const answers = await new Promise<string>((done, failed) =>
    runInNewContext(outputFiles[0].text, { ...globals, done, failed }),
  );
  expect(JSON.parse(answers)).toEqual([{ words: 2 }, "tool_arguments_invalid", "tool_blocked", { words: 3 }]);
});

it("says so when something needs a platform", async () => {
  let runtime: any;
  const plugin = inline("p", (api) => {
    runtime = api.runtime;
  });
  const config = {
    plugins: { load: { paths: ["./more"] } },
    mcp: { servers: { docs: { url: "https://docs.invalid" } } },
  };
  const host = await createHost({ plugins: [plugin], config, log: () => {} });
  onTestFinished(() => host.close());
  expect(await host.tools.list()).toEqual([]);
  expect((await host.diagnostics()).map(({ code }) => code)).toEqual(["host_lacks_platform", "host_lacks_platform"]);
  expect(await refusal(runtime.system.runCommandWithTimeout(["true"], 100))).toMatchObject({
    code: "host_lacks_platform",
  });
  expect((await refusal(createHost({ plugins: ["./folder"] as any }))).message).toMatch(/reads no folders/);
});

it("keeps a reference that a plugin's edit of the config does not touch, and a written value as it is", async () => {
  let api: any;
  const env = { KEY: "first" };
  const plugin = inline("p", (given) => {
    api = given;
  });
  const config = { plugins: { entries: { p: { config: { key: "${KEY}", gone: 1 } } } } };
  const host = await createHost({ plugins: [plugin], config, env, log: () => {} });
  onTestFinished(() => host.close());
  const mutate = ({ plugins }) => Object.assign(plugins.entries.p, { config: { key: "first", text: "${KEY}" } });
  await api.runtime.config.mutateConfigFile({ mutate });
  env.KEY = "second";
  await host.plugins.reload("p");
  expect(api.pluginConfig).toEqual({ key: "second", text: "${KEY}" });
});

it("names its own option if it has no model, or that is misspelt", async () => {
  const host = await createHost({ log: () => {} });
  await expect(host.chat.send("Hi").finally(host.close)).rejects.toThrow("Give it a `model` function");
  await expect(createHost({ modle: () => "Hi" } as any)).rejects.toThrow("options.modle is unknown");
});
