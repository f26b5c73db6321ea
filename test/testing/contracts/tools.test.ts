import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import * as Schema from "effect/Schema";
import { expect, it, vi } from "vitest";
import { echoTool } from "../../support/host.js";
import { entry } from "../../support/kit.js";
import { brief, findings, folder } from "./support.js";

const parameters = { type: "object", properties: { s: { type: "string" }, n: { type: "integer" } } };
const tool = (members, options?) =>
  entry((api) => api.registerTool(echoTool("t", { parameters, ...members }), options));
const run = (plugin, options = {}) => findings(plugin, "tools", { exercise: true, ...options });
const giving = (details) => () => ({ content: [], details });
const circular: any = {};
circular.self = circular;

it.each<[string, any]>([
  ["contract_crashed", { execute: (_id, { s }) => giving(s.length)() }],
  ["contract_crashed", { execute: (_id, { n = 0 }) => giving("x".repeat(n))() }],
  ["contract_crashed", { execute: (_id, { s }) => giving(join(s))() }],
  ["contract_crashed", { execute: (_id, { s }) => giving(s === "purge" && (s as any).no.more)() }],
  ["contract_crashed", { prepareArguments: ({ s }) => ({ s: s.trim() }) }],
  ["contract_tool_result", { execute: () => "text" }],
  ["contract_tool_result", { execute: () => {} }],
  ["contract_tool_result", { execute: () => ({ content: [{ type: "text", text: 1 }] }) }],
  ["contract_tool_result", { execute: giving({ n: 1n }) }],
  ["contract_tool_result", { execute: giving([new Map()]) }],
  ["contract_tool_result", { execute: giving(circular) }],
  ["tool_output_invalid", { outputSchema: { type: "object", required: ["n"] } }],
])("finds %s (%#)", async (code, members) => {
  expect(await run(tool(members, { optional: true }))).toMatchObject([{ level: "error", code, seed: 1 }]);
});

it("finds a call that never settles, and only warns of one that may be at work", async () => {
  const hang = (execute) => run(tool({ execute }), { timeoutMs: 20, runs: 2 }).then(brief);
  expect(await hang(() => new Promise(() => {}))).toEqual(["error contract_timeout"]);
  const heeding = (_id, _params, signal) => new Promise((end) => signal.addEventListener("abort", end));
  expect(await hang(heeding)).toEqual(["warn contract_timeout"]);
  expect(await hang(() => once(spawn("sleep", ["60"]), "exit"))).toEqual(["warn contract_timeout"]);
});

it.each([
  `throw new Error("no such user")`,
  `throw new RangeError("n must be positive")`,
  `new URL("")`,
  `JSON.parse("{")`,
  `await fetch("http://127.0.0.1:1")`,
])("takes no fault from %s", async (refuse) => {
  const body = `api.registerTool({ name: "t", parameters: ${JSON.stringify(parameters)},
    async execute(id, { n }) { if (!(n > 0)) ${refuse}; return { content: [], details: { at: new Date(), no: undefined } }; } });`;
  expect(await run(folder(body))).toEqual([]);
});

it("names the line of a crash, in a factory's tool", async () => {
  const body = `api.registerTool(() => [{ name: "t", parameters: {},\nexecute: () => missing }]);`;
  expect(await run(folder(body))).toMatchObject([
    { code: "contract_crashed", location: { line: 3 }, counterexample: "{}" },
  ]);
});

it("gives a tool on an Effect schema the decoded value", async () => {
  const execute = (_id, { at }) => giving(at.getTime())();
  const at = Schema.transform(Schema.Int, Schema.DateFromSelf, { decode: (ms) => new Date(ms), encode: Number });
  expect(await run(tool({ parameters: Schema.Struct({ at }), execute }))).toEqual([]);
});

it.each([
  ["No input", { parameters: { type: "object", required: ["a"], properties: { a: { not: {} } } } }],
  ["Every call threw", { execute: () => Promise.reject(new Error("no key")) }],
])("says when it checked nothing: %s", async (words, members) => {
  expect(await run(tool(members))).toMatchObject([{ level: "warn", message: expect.stringContaining(words) }]);
});

it.each([{ parameters: { type: "string" } }, { parameters: { $ref: "#/no" } }, { outputSchema: { type: "strang" } }])(
  "finds the schema %j without running anything",
  async (members) => expect(brief(await findings(tool(members), "tools"))).toEqual(["error tool_schema_invalid"]),
);

it("finds a factory that fails outside a chat", async () => {
  const plugin = entry((api) => api.registerTool((context) => echoTool(context.messageChannel.trim())));
  expect(brief(await findings(plugin, "tools"))).toEqual(["error tool_factory_failed"]);
});

it("runs only the tools that are allowed", async () => {
  const execute = vi.fn(giving({}));
  expect(await findings(tool({ execute }), "tools")).toEqual([]);
  expect(await run(tool({ execute }), { exercise: ["tt"] })).toMatchObject([{ fix: 'Did you mean "t"?' }]);
  expect(execute).not.toHaveBeenCalled();
  await run(tool({ execute }), { exercise: ["t"], runs: 7 });
  expect(execute).toHaveBeenCalledTimes(7);
});
