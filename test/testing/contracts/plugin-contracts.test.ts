import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { pluginContracts } from "../../../src/adapters/testing/public.js";
import { echoTool, refusal } from "../../support/host.js";
import { entry } from "../../support/kit.js";
import { brief, findings, folder } from "./support.js";

describe.each(["word-count", "no-secrets", "house-style", "tool-log"])("the example %s", (example) => {
  const plugin = join(import.meta.dirname, "../../../examples/plugins", example);
  for (const { name, run } of pluginContracts(plugin, { exercise: true, seed: 1, runs: 10 })) it(name, run);
});

const crashing = entry((api) =>
  api.registerTool(
    echoTool("t", {
      parameters: { type: "object", required: ["n"], properties: { n: { type: "integer" }, s: { type: "string" } } },
      execute: (_id, { n }) => ({ content: [], details: n >= 7 ? (undefined as any).x : {} }),
    }),
  ),
);

const runAll = (options) => Promise.all(pluginContracts(crashing, options).map(({ run }) => run()));

it("a failure has the rule, the smallest input and a seed that repeats it", async () => {
  const fail = (seed?: number) => refusal(runAll({ suites: ["tools"], exercise: true, seed }));
  const { message } = await fail();
  expect(message).toMatch(/registerTool\(t\): A tool must not crash.*\[contract_crashed\].*\n {2}Input: \{"n":\d+\}\n/);
  expect((await fail(Number(/Seed: (\d+)/.exec(message)?.[1]))).message).toBe(message);
});

it("a warning is logged, and fails nothing", async () => {
  const logged: any[] = [];
  const options = { suites: ["workers"] as const, workerProfile: {}, log: (record) => void logged.push(record) };
  await runAll(options);
  expect(logged.filter(({ source }) => source === "contracts")).toMatchObject([{ level: "warn" }]);
});

it.each([
  { runs: 0 },
  { seed: "1" },
  { suites: ["tool"] },
  { exercise: "t" },
  { requesters: [{}] },
  { exercize: true },
])("refuses the option %j", (options: any) =>
  expect(() => pluginContracts(crashing, options)).toThrow(`options.${Object.keys(options)[0]}`),
);

it.each(["registration", "services", "tools", "hooks", "resolvers"])(
  "a plugin that cannot load fails the %s suite with the host's reason",
  async (suite) => {
    const found = await findings(folder("throw new Error('no');"), suite);
    expect([...new Set(brief(found))]).toEqual(["error plugin_register_failed"]);
  },
);

it("says so of a plugin that the config disables", async () => {
  const config = { plugins: { entries: { p: { enabled: false } } } };
  expect(brief(await findings(crashing, "tools", { config }))).toEqual(["warn contract_not_checked"]);
});
