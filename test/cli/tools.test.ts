import { expect, it } from "vitest";
import { trace, traced, user } from "../support/cli.js";
import { echoSource } from "../support/host.js";

const tool = (name: string, execute: string, parameters: object = { type: "object" }) =>
  `api.registerTool({ name: "${name}", description: "The ${name} tool", parameters: ${JSON.stringify(parameters)}, execute: ${execute} });`;

const lab = {
  source: traced(
    "lab",
    [
      `api.registerTool(${echoSource("echo")});`,
      `api.registerTool(${echoSource("spare")}, { optional: true });`,
      `api.registerTool((context) => ({ ...${echoSource("who")}, execute: () => context.sessionKey }), { name: "who" });`,
      tool("strict", "() => 'ok'", { type: "object", properties: { n: { type: "number" } } }),
      tool("thrower", `() => { throw new Error("bad key " + api.pluginConfig.apiKey); }`),
      tool("paint", `() => "\\u001b[2Jclean\\nlines"`),
      tool("big", `() => ({ content: [], details: { n: 10n ** 20n, text: "é".repeat(2_000_000) } })`),
      tool("cycle", "() => { const details = {}; details.self = details; return { content: [], details }; }"),
      tool("stuck", "() => new Promise(() => {})"),
    ].join("\n"),
  ),
};

it("lists the tools that the policy offers, in tool-discovery mode", async () => {
  const { chela } = user({ lab }, { agents: { list: [{ id: "main" }, { id: "shy", tools: { allow: ["spare"] } }] } });
  const [text, json] = await Promise.all([chela("tools list"), chela("tools list --agent shy --json")]);
  expect(trace(text, "mode")).toEqual(["lab tool-discovery"]);
  expect(text.stdout).toMatch(/^strict +lab +The strict tool$/m);
  expect(text.stdout).not.toContain("spare");
  expect(json.json).toMatchObject({ tools: [{ name: "spare", pluginId: "lab", optional: true, parameters: {} }] });
});

it("calls a tool with arguments from the command line or standard input", async () => {
  const { chela } = user({ lab });
  const [inline, piped, session, text] = await Promise.all([
    chela(["tools", "invoke", "echo", "{ a: 'é' }", "--json"]),
    chela("tools invoke echo --args - --json", { input: '\ufeff{"a": 2}\r\n' }),
    chela("tools invoke who --agent ops --session-key night"),
    chela("tools invoke paint"),
  ]);
  expect(trace(inline, "mode")).toEqual(["lab tool-discovery"]);
  expect(inline.json).toEqual({
    ok: true,
    toolName: "echo",
    result: { content: [{ type: "text", text: "echo" }], details: { a: "é" } },
  });
  expect(piped.json.result.details).toEqual({ a: 2 });
  expect(session.stdout).toBe("agent:ops:night\n");
  expect(text).toMatchObject({ code: 0, stdout: "clean\nlines\n" });
});

it.each([
  ["ecko", { code: "tool_not_found", fix: 'Did you mean "echo"?' }],
  ["strict {n:'x'}", { code: "tool_arguments_invalid", issues: [{ path: ["n"] }] }],
  ["echo {n:", { code: "request_invalid", message: expect.stringMatching(/^arguments:1:\d+: /) }],
  ["echo {} --args {}", { code: "request_invalid" }],
  ["cycle", { code: expect.stringMatching(/^tool_/) }],
  ["stuck", { code: "command_failed" }],
])("fails with a code and exit code 1 on: tools invoke %s", async (line, error) => {
  const { code, json } = await user({ lab }).chela(`tools invoke ${line} --json`);
  expect(code).toBe(1);
  expect(json).toMatchObject({ ok: false, error: { type: "cli_error", fix: expect.any(String), ...error } });
});

it("tells where a tool threw, without its secrets or the host's frames", async () => {
  const { chela } = user({ lab }, { plugins: { entries: { lab: { config: { apiKey: "sk-very-secret" } } } } });
  const { code, stdout, stderr } = await chela("tools invoke thrower");
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: plugin lab: .*index\.js:\d+:\d+: bad key \*\*\* \[tool_failed\]$/m);
  expect(stderr).not.toMatch(/sk-very-secret|adapters\/bin/);
});

it("runs no tool that another plugin's hook blocks", async () => {
  const { chela } = user({
    worker: { source: traced("worker", tool("work", `() => console.error("the body ran")`)) },
    guard: { source: traced("guard", `api.on("before_tool_call", () => ({ block: true, blockReason: "not now" }));`) },
  });
  const { code, json, stderr } = await chela("tools invoke work --json");
  expect(code).toBe(1);
  expect(json.error).toMatchObject({ code: "tool_blocked", message: "not now", pluginId: "guard" });
  expect(stderr).not.toContain("the body ran");
});

it("writes all of a big result into a pipe, and ends quietly if the reader leaves", async () => {
  const { chela, start } = user({ lab });
  const left = start("tools invoke big --json");
  left.child.stdout.once("data", () => left.child.stdout.destroy());
  const { json } = await chela("tools invoke big --json");
  expect(json.result.details.text.length).toBe(2_000_000);
  expect(json.result.details.n).toBe("100000000000000000000");
  expect(await left.ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining("EPIPE") });
});

it("fails, and says so as JSON, when a plugin ends the process", async () => {
  const { chela } = user({ quitter: { source: "process.exit(0);" } });
  const { code, json } = await chela("tools list --json");
  expect([code, json.error.code]).toEqual([1, "plugin_crashed"]);
});

it("explains a call, as text that no plugin can forge or as JSON", async () => {
  const guard = {
    source: `export default (api) => api.on("before_tool_call", ({ params }) =>
      params.n > 9 ? { block: true, blockReason: "Too\\u001b[2J\\nmany" } : { params: { n: 0 } }, { priority: 7 });`,
  };
  const { chela } = user({ lab, guard });
  const [text, blocked, json, blockedJson] = await Promise.all(
    ["{n:1}", "{n:10}", "{n:1} --json", "{n:10} --json"].map((rest) => chela(`tools invoke echo --explain ${rest}`)),
  );
  expect(text.stdout).toMatch(/^before_tool_call, priority 7 +guard +changed +\S+ m?s\n {4}params\.n: 1 → 0$/m);
  expect(text.stdout).toMatch(/\n\necho\n$/);
  expect(blocked.stdout).toMatch(/ blocked .*\n {4}Too many\ntool echo +lab +skipped\n/);
  expect(blocked.stderr).toContain("[tool_blocked]");
  expect(json.json).toMatchObject({ ok: true, result: { details: { n: 0 } }, trace: [{}, { verdict: "changed" }, {}] });
  expect(blockedJson.json).toMatchObject({
    ok: false,
    error: { code: "tool_blocked" },
    trace: [{}, { verdict: "blocked" }, {}],
  });
  expect([text, blocked, json, blockedJson].map(({ code }) => code)).toEqual([0, 1, 0, 1]);
});
