import { createTestHost, loadPlugin, pluginContracts } from "chela/testing";
import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { expect, test } from "vitest";
import toolPlugin, * as namespace from "../index.ts";

const entry = definePluginEntry({
  id: "typed",
  name: "Typed",
  description: "Has a hook.",
  register(api) {
    api.on("before_tool_call", ({ toolName }) => ({ block: toolName.startsWith("rm") }));
    // @ts-expect-error The types are there, and not `any`.
    api.registerNothing();
  },
});

test("takes each kind of entry", async () => {
  await using host = await createTestHost([entry, toolPlugin, namespace, { entry: namespace }, "."], { now: 0 });
  const { details } = await host.tools.invoke("where", { n: 1 });
  expect(details).toBeDefined();
  expect((await loadPlugin(namespace, "discovery")).registered.registerTool).toContain("where");
  // @ts-expect-error A number is no plugin.
  await createTestHost(1);
});

for (const { name, run } of pluginContracts(toolPlugin)) test(name, run);
