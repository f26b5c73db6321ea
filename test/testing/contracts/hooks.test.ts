import { expect, it } from "vitest";
import { hooks } from "../../../src/domain/hooks/table.js";
import { inline } from "../../support/host.js";
import { entry } from "../../support/kit.js";
import { brief, findings } from "./support.js";

const on = (...args) => entry((api) => api.on(...args));
const run = (plugin, options = {}) => findings(plugin, "hooks", options);

it("sends every hook an event", async () => {
  const heard = new Set<string>();
  const all = entry((api) => {
    for (const name of Object.keys(hooks)) api.on(name, () => void heard.add(name));
  });
  expect(await run(all, { runs: 1 })).toEqual([]);
  expect([...heard].sort()).toEqual(Object.keys(hooks).sort());
});

it.each<any>([
  ["before_tool_call", (event) => event.toolName === "exec" && { block: event.params.command.includes("rm") }],
  ["before_tool_call", () => ({ requireApproval: { title: "T", description: "D", onResolution() {} } })],
  ["before_agent_run", () => ({ outcome: "block", reason: "no" })],
  ["tool_result_persist", ({ message }) => ({ message: { ...message, content: message.content.slice(1) } })],
  ["agent_end", ({ messages }) => messages.length],
])("passes a sound %s", async (name, handler) => expect(await run(on(name, handler))).toEqual([]));

it.each<any>([
  ['did you mean "block"?', "before_tool_call", (event) => (event.toolName === "deploy" ? { blok: true } : undefined)],
  ['did you mean "blockReason"?', "before_tool_call", () => ({ block: true, reason: "no" })],
  ["answer.block must be true or false", "before_tool_call", () => ({ block: "yes" })],
  ["requireApproval.description", "before_tool_call", () => ({ requireApproval: { title: "T" } })],
  ["answer.cancel must be", "message_sending", ({ content }) => (/password|secret/.test(content) ? { cancel: 1 } : {})],
  ["answer must be an object", "before_prompt_build", () => "more context"],
  ["answer must be an object", "before_agent_run", () => null],
  ["answer.handled must be", "before_agent_reply", () => ({ reply: { text: "hi" } })],
  ["must not return a promise", "before_message_write", async () => {}],
  ["threw TypeError", "before_tool_call", (event) => ({ block: event.params.command.includes("rm") })],
  ["threw TypeError", "agent_end", ({ messages }) => messages.map(({ content }) => content.trim())],
  ["threw Error: boom", "session_start", () => Promise.reject(new Error("boom"))],
  ["threw Error: missing case", "session_start", () => Promise.reject(new Error("missing case in config walker"))],
  ["gateway_stop: The handler failed", "gateway_stop", (event) => event.no.more],
])("finds: %s (%#)", async (words, name, handler) => {
  expect(await run(on(name, handler))).toMatchObject([{ level: "error", message: expect.stringContaining(words) }]);
});

it("finds a handler that never settles", async () => {
  const hanging = on("agent_end", () => new Promise(() => {}));
  expect(brief(await run(hanging, { timeoutMs: 20 }))).toEqual(["error contract_timeout"]);
});

it.each<any>([
  ["an observer's decision", "after_tool_call", () => ({ block: true })],
  ["a service that is absent", "agent_end", () => Promise.reject(new TypeError("fetch failed"))],
  [
    "a crash on params that had to be guessed",
    "before_tool_call",
    (event) => void event.params.to.length,
    { matcher: ["mail"] },
  ],
])("only warns of %s", async (_what, ...args) => {
  expect((await run(on(...args))).map(({ level }) => level)).toEqual(["warn"]);
});

it("holds policies and middleware to their own answers", async () => {
  const contracts = { trustedToolPolicies: ["x"], agentToolResultMiddleware: ["openclaw", "codex"] };
  const gates = (evaluate, middleware) =>
    inline(
      "p",
      (api) => {
        api.registerTrustedToolPolicy({ id: "x", description: "X", evaluate });
        api.registerAgentToolResultMiddleware(middleware);
      },
      { contracts },
    );
  expect(
    await run(
      gates(
        () => ({ allow: false, reason: "no" }),
        ({ result }) => ({ result }),
      ),
    ),
  ).toEqual([]);
  expect(
    await run(
      gates(
        () => ({ alow: false }),
        ({ result }) => result,
      ),
    ),
  ).toMatchObject([
    { message: expect.stringContaining('did you mean "allow"?') },
    { message: expect.stringContaining("answer.content is no field") },
  ]);
});
