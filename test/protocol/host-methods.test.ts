import { expect, it } from "vitest";
import { HostOperations } from "../../src/adapters/rpc/groups/all.js";
import { HOST_METHODS } from "../../src/domain/gateway/methods.js";
import { echoTool, inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { connect, gateway } from "./support.js";

const shop = inline("shop", (api) => {
  api.registerTool(echoTool("echo", { description: "Echoes.\nAt length." }));
  api.registerTool(echoTool("strict", { parameters: { type: "object", required: ["text"] } }));
  api.registerTool(echoTool("throws", { execute: () => Promise.reject(new Error("a private cause")) }));
  api.registerTool(echoTool("blocked"));
  api.registerTool(echoTool("asks"));
  api.on("before_tool_call", ({ toolName }) => {
    if (toolName === "blocked") return { block: true, blockReason: "shop says no" };
    return toolName === "asks" ? { requireApproval: { title: "Sure?", description: "It asks." } } : undefined;
  });
});

const broken = inline("broken", () => {
  throw new Error("cannot start");
});

const open = async (config = {}) => {
  const server = await gateway({ plugins: [shop, broken], tools: [echoTool("own")], config });
  const client = await connect(server);
  return { ...client, server, payload: async (method: string, params?) => (await client.call(method, params)).payload };
};

it("reserves the name of each operation, so that no plugin's method is hidden by one", () =>
  expect([...HostOperations.requests.keys()].filter((name) => !HOST_METHODS.includes(name))).toEqual([]));

it("tells which plugins serve and which failed", async () => {
  const { payload, call } = await open();
  expect(await payload("health")).toMatchObject({
    ok: true,
    plugins: { loaded: ["shop"], errors: [{ id: "broken", error: expect.stringContaining("cannot start") }] },
  });
  expect(await payload("status")).toMatchObject({ pid: process.pid, degradedPlugins: ["broken"] });
  const { plugins } = await payload("plugins.list");
  expect(Object.fromEntries(plugins.map(({ id, state }) => [id, state]))).toEqual({ shop: "enabled", broken: "error" });
  expect((await payload("plugins.inspect", { pluginId: "shop" })).typedHooks).toMatchObject([
    { name: "before_tool_call" },
  ]);
  expect((await call("plugins.inspect", { pluginId: "nope" })).error.details.problem.code).toBe("plugin_not_found");
});

it("lists tools by their owner, without those that the policy denies", async () => {
  const { payload } = await open({ tools: { deny: ["strict", "throws", "blocked", "asks"] } });
  const ids = ({ groups }) => Object.fromEntries(groups.map(({ id, tools }) => [id, tools.map((tool) => tool.id)]));
  const catalog = await payload("tools.catalog");
  expect(ids(catalog)).toEqual({ core: ["own"], "plugin:shop": ["echo"] });
  expect(catalog.groups.find(({ pluginId }) => pluginId).tools).toMatchObject([
    { description: "Echoes.", fullDescription: "Echoes.\nAt length.", source: "plugin", optional: false },
  ]);
  expect(ids(await payload("tools.catalog", { includePlugins: false }))).toEqual({ core: ["own"] });
  expect(ids(await payload("tools.effective", { sessionKey: "main" }))).toEqual({ core: ["own"], plugin: ["echo"] });
});

it("invokes a tool, and reports a failure inside an ok frame", async () => {
  const { payload } = await open({ gateway: { tools: { deny: ["own"] } } });
  expect(await payload("tools.invoke", { name: "echo", args: { a: 1 } })).toEqual({
    ok: true,
    toolName: "echo",
    source: "plugin",
    output: { content: [{ type: "text", text: "echo" }], details: { a: 1 } },
  });
  const codes = {
    nope: "not_found",
    own: "not_found",
    strict: "validation_error",
    blocked: "forbidden",
    asks: "requires_approval",
    throws: "internal_error",
  };
  for (const [name, code] of Object.entries(codes)) {
    const answer = await payload("tools.invoke", { name });
    expect(answer).toMatchObject({ ok: false, toolName: name, error: { code } });
    expect(answer.error.message).not.toContain("a private cause");
  }
});

it("asks an approver only with confirm", async () => {
  const { payload, server } = await open();
  const approver = await connect(server, { caps: ["plugin-approvals"] });
  expect((await payload("tools.invoke", { name: "asks" })).requiresApproval).toBe(true);
  const confirmed = payload("tools.invoke", { name: "asks", confirm: true });
  const { id } = (await approver.event("plugin.approval.requested")).payload;
  await approver.call("plugin.approval.resolve", { id, decision: "allow-once" });
  expect((await confirmed).ok).toBe(true);
});

it.each([
  [[], "health", undefined],
  [[], "status", "operator.read"],
  [["operator.write"], "tools.catalog", undefined],
  [["operator.read"], "tools.invoke", "operator.write"],
  [["operator.write"], "plugins.reload", "operator.admin"],
  [["operator.write"], "gateway.suspend.prepare", "operator.admin"],
  [["operator.write"], "gateway.restart.request", "operator.admin"],
  [["operator.write"], "no.such.method", "operator.admin"],
])("with %j, %s lacks %s", async (scopes, method, missingScope) => {
  const { error } = await (await connect(await gateway(), { scopes })).call(method);
  if (!missingScope) expect(error).toBeUndefined();
  else {
    const details = { code: "MISSING_SCOPE", missingScope, requiredScopes: [missingScope] };
    expect(error).toMatchObject({ code: "FORBIDDEN", details });
  }
});

it("answers a bad frame, method or param, and stays open", async () => {
  const { call, send, next } = await open();
  for (const [frame, id] of [
    ["{", "invalid"],
    ["null", "invalid"],
    [{ type: "req", id: "x" }, "x"],
  ]) {
    send(frame);
    expect(await next()).toMatchObject({ id, ok: false, error: { code: "INVALID_REQUEST" } });
  }
  expect((await call("helth")).error).toMatchObject({
    code: "INVALID_REQUEST",
    message: "unknown method: helth",
    details: { problem: { fix: 'Did you mean "health"?' } },
  });
  expect((await call("tools.invoke", { name: "echo", arg: {} })).error.message).toContain("arg is not allowed");
  expect((await call("tools.invoke", {})).error.message).toContain("name is required");
  expect((await call("connect")).error.code).toBe("INVALID_REQUEST");
  expect((await call("health")).ok).toBe(true);
});

it("answers any params to any method without a crash", async () => {
  const { call, server } = await open();
  const keys = fc.constantFrom("name", "args", "agentId", "sessionKey", "pluginId", "suspensionId", "__proto__");
  const params = fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.oneof(fc.string(), fc.jsonValue()), { maxKeys: 2 }));
  const methods = fc.constantFrom("status", "tools.invoke", "tools.catalog", "tools.effective", "plugins.inspect");
  await fc.assert(
    fc.asyncProperty(methods, params, async (method, given) => {
      expect([undefined, "INVALID_REQUEST"]).toContain((await call(method, given)).error?.code);
    }),
    { numRuns: 300 },
  );
  expect(server.logs.filter(({ source, level }) => source === "gateway" && level === "error")).toEqual([]);
});

it("refuses to restart a gateway that an application owns", async () =>
  expect((await (await open()).call("gateway.restart.request")).error.details.problem.code).toBe("restart_refused"));
