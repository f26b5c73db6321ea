import { describe, expect, it, vi } from "vitest";
import { MAX_BODY_BYTES } from "../../src/adapters/http/json-body.js";
import { echoTool, inline } from "../support/host.js";
import { aborted, bearer, serve, slowTool, TOKEN } from "./support.js";

const hooked = (name: string, handler) => inline("guard", (api) => api.on(name, handler));
const returning = (name: string, value: unknown) => echoTool(name, { execute: () => value });
const throwing = (name: string, error: Error) => echoTool(name, { execute: () => Promise.reject(error) });

describe("a call", () => {
  it("answers with the result, after the hooks before and after it", async () => {
    const before = vi.fn(({ params }) => ({ params: { ...params, added: true } }));
    const after = vi.fn();
    const lab = inline("lab", (api) => {
      api.registerTool(echoTool("lab_echo"));
      api.on("before_tool_call", before);
      api.on("after_tool_call", after);
    });
    const { invoke, host } = await serve({ plugins: [lab] });
    const { status, json, headers } = await invoke({ tool: "lab_echo", args: { text: "hé 😀" } });
    const result = { content: [{ type: "text", text: "lab_echo" }], details: { text: "hé 😀", added: true } };
    expect([status, json]).toEqual([200, { ok: true, result }]);
    expect(headers["content-type"]).toBe("application/json; charset=utf-8");
    const call = { toolName: "lab_echo", toolCallId: expect.any(String) };
    expect(before.mock.calls[0]).toMatchObject([
      { ...call, params: { text: "hé 😀" } },
      { ...call, agentId: "main", sessionKey: "agent:main:main", abortSignal: expect.any(AbortSignal) },
    ]);
    await host.close();
    expect(after.mock.calls).toMatchObject([[{ result }, call]]);
  });

  it.each([
    ["blocks", () => ({ block: true, blockReason: "lab says no" }), "lab says no", false],
    ["throws", () => Promise.reject(new Error("inner detail")), expect.not.stringContaining("inner detail"), false],
    ["asks for approval", () => ({ requireApproval: { title: "Sure?", description: "" } }), expect.any(String), true],
  ])("runs no plugin's or application's tool when a hook %s", async (_name, handler, message, requiresApproval) => {
    const execute = vi.fn();
    const { invoke } = await serve({
      tools: [echoTool("ours", { execute })],
      plugins: [
        inline("lab", (api) => api.registerTool(echoTool("theirs", { execute }))),
        hooked("before_tool_call", handler),
      ],
    });
    for (const tool of ["ours", "theirs"]) {
      const { status, json } = await invoke({ tool });
      expect([status, json]).toEqual([
        403,
        { ok: false, error: { type: "tool_call_blocked", message, requiresApproval } },
      ]);
    }
    expect(execute).not.toHaveBeenCalled();
  });

  it("gives one and the same 404 for a tool that is unknown, undeclared, optional or denied", async () => {
    const lab = (api) => {
      api.registerTool(echoTool("undeclared"));
      for (const name of ["opted_out", "opted_in"]) api.registerTool(echoTool(name), { optional: true });
    };
    const { invoke } = await serve({
      config: { plugins: { deny: ["denied"] }, tools: { alsoAllow: ["opted_in"] } },
      plugins: [
        inline("lab", lab, { contracts: { tools: ["opted_out", "opted_in"] } }),
        inline("denied", (api) => api.registerTool(echoTool("of_denied"))),
      ],
    });
    for (const tool of ["nope", "undeclared", "opted_out", "of_denied", "__proto__"]) {
      const { status, json } = await invoke({ tool });
      const error = { type: "not_found", message: `Tool not available: ${tool}` };
      expect([status, json]).toEqual([404, { ok: false, error }]);
    }
    expect((await invoke({ tool: "opted_in" })).status).toBe(200);
  });

  it("applies gateway.tools and the built-in deny list over HTTP only", async () => {
    const names = ["exec", "shell", "browser"];
    const { invoke, host } = await serve({
      config: { gateway: { tools: { allow: ["shell"], deny: ["browser"] } } },
      tools: names.map((name) => echoTool(name)),
    });
    const answers = await Promise.all(names.map((tool) => invoke({ tool })));
    expect(answers.map(({ status }) => status)).toEqual([404, 200, 404]);
    expect((await host.tools.invoke("exec")).content).toEqual([{ type: "text", text: "exec" }]);
  });

  it("refuses bad arguments with the field's path", async () => {
    const parameters = { type: "object", properties: { to: { type: "object", required: ["name"] } } };
    const { invoke } = await serve({ tools: [echoTool("strict", { parameters })] });
    expect(await invoke({ tool: "strict", args: { to: {} } })).toMatchObject({
      status: 400,
      json: {
        ok: false,
        error: {
          type: "invalid_request",
          message: expect.stringContaining("args.to.name"),
          issues: [{ path: ["to", "name"] }],
        },
      },
    });
    for (const args of ["text", [], 5]) expect((await invoke({ tool: "echo", args })).status).toBe(400);
    expect((await invoke({ tool: "echo", args: null })).json.result.details).toEqual({});
  });

  it("keeps a tool's error for the log, and secrets out of both log and answer", async () => {
    const key = "sk-very-secret";
    const { invoke, host } = await serve({
      config: { models: { providers: { mock: { apiKey: key } } }, logging: { level: "debug" } },
      tools: [
        throwing("thrower", new Error(`refused ${key} and ${TOKEN}`)),
        throwing("picky", Object.assign(new Error(`not with ${key}`), { name: "ToolInputError" })),
      ],
      plugins: [
        hooked("before_tool_call", ({ toolName }) => ({ block: toolName === "echo", blockReason: `saw ${key}` })),
      ],
    });
    const answers = await Promise.all([
      ...["thrower", "picky", "echo"].map((tool) => invoke({ tool })),
      invoke(`{"tool": ${key}}`),
      invoke({ tool: "echo" }, bearer(key)),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([500, 400, 403, 400, 401]);
    expect(answers[0].json).toEqual({ ok: false, error: { type: "tool_error", message: "tool execution failed" } });
    expect(JSON.stringify(host.logs)).toContain("refused *** and ***");
    expect(JSON.stringify([answers, host.logs])).not.toMatch(new RegExp(`${key}|${TOKEN}`));
  });

  it("writes big integers as strings, and names in the log a tool whose result holds a cycle", async () => {
    const details: any = {};
    details.self = details;
    const { invoke, host } = await serve({
      tools: [
        returning("big", { content: [], details: { n: 2n ** 64n } }),
        returning("loop", { content: [], details }),
      ],
    });
    expect((await invoke({ tool: "big" })).json.result.details).toEqual({ n: "18446744073709551616" });
    expect(await invoke({ tool: "loop" })).toMatchObject({ status: 500, json: { error: { type: "tool_error" } } });
    expect(host.logs).toMatchObject([{ level: "error", message: expect.stringMatching(/loop.*circular/) }]);
  });

  it("aborts the tool's signal when the client hangs up", async () => {
    const slow = slowTool();
    const { open, invoke, host } = await serve({ tools: [slow.tool] });
    const { outgoing, answer } = open("POST", "/tools/invoke", bearer(TOKEN));
    outgoing.end('{"tool":"slow"}');
    const signal = await slow.began;
    expect(signal.aborted).toBe(false);
    outgoing.destroy();
    await expect(answer).rejects.toThrow();
    expect(await aborted(signal)).toBe(true);
    expect((await invoke({ tool: "echo" })).status).toBe(200);
    expect(host.logs).toEqual([]);
  });
});

describe("the request's fields", () => {
  const spy = inline("spy", (api) =>
    api.registerTool(
      ({ agentId, sessionKey, messageChannel, agentAccountId }) =>
        echoTool("who", { execute: (id) => ({ id, agentId, sessionKey, messageChannel, agentAccountId }) }),
      { name: "who" },
    ),
  );

  it("choose the agent, its policy, the session and the call's id", async () => {
    const agents = { list: [{ id: "main" }, { id: "ops", tools: { deny: ["echo"] } }] };
    const { invoke } = await serve({ plugins: [spy], config: { agents } });
    const who = async (fields, headers = {}) =>
      (await invoke({ tool: "who", ...fields }, { ...bearer(TOKEN), ...headers })).json.result.details;
    expect(await who({ sessionKey: "main" })).toMatchObject({ agentId: "main", sessionKey: "agent:main:main" });
    expect(await who({ agentId: "ops" })).toMatchObject({ agentId: "ops", sessionKey: "agent:ops:main" });
    expect(await who({ sessionKey: "agent:ops:night" })).toMatchObject({ agentId: "ops" });
    expect((await who({ idempotencyKey: "k" })).id).toBe((await who({ idempotencyKey: "k" })).id);
    expect((await who({})).id).not.toBe((await who({})).id);
    expect(await who({}, { "x-openclaw-message-channel": "irc", "x-openclaw-account-id": "work" })).toMatchObject({
      messageChannel: "irc",
      agentAccountId: "work",
    });
    expect((await invoke({ tool: "echo", agentId: "ops" })).status).toBe(404);
    for (const fields of [{ agentId: "main", sessionKey: "agent:ops:x" }, { agentId: "ghost" }, { agentId: 5 }]) {
      expect(await invoke({ tool: "echo", ...fields })).toMatchObject({
        status: 400,
        json: { error: { type: "invalid_request", message: expect.stringContaining("agentId") } },
      });
    }
  });

  it("prefer name to tool, and pass action only to a tool that takes one and was given none", async () => {
    const parameters = { type: "object", properties: { action: { type: "string" } } };
    const { invoke } = await serve({ tools: [echoTool("acts", { parameters })] });
    const argsOf = async (body) => (await invoke(body)).json.result.details;
    expect(await argsOf({ name: "acts", tool: "echo", action: "a" })).toEqual({ action: "a" });
    expect(await argsOf({ tool: "acts", action: "a", args: { action: "b" } })).toEqual({ action: "b" });
    expect(await argsOf({ tool: "echo", action: "a", dryRun: true })).toEqual({});
  });
});

describe("the body", () => {
  it.each(["", "{}", "null", "[]", '{"tool":" "}', '{"tool":5}'])("%j names no tool", async (body) => {
    const { status, json } = await (await serve()).invoke(body);
    const error = { type: "invalid_request", message: "tools.invoke requires name" };
    expect([status, json]).toEqual([400, { ok: false, error }]);
  });

  it("may start with a byte-order mark, but must be JSON", async () => {
    const { invoke } = await serve();
    expect((await invoke('\ufeff{"tool":"echo"}')).status).toBe(200);
    const { status, json } = await invoke('{"tool":"echo",');
    const error = { type: "invalid_request_error", message: expect.stringContaining("not valid JSON") };
    expect([status, json]).toEqual([400, { error }]);
  });

  it("may not nest without end", async () => {
    const { invoke } = await serve();
    const deep = "[".repeat(200_000) + "]".repeat(200_000);
    expect(await invoke(`{"tool":"echo","args":{"a":${deep}}}`)).toMatchObject({
      status: 400,
      json: { error: { message: expect.stringContaining("nest") } },
    });
  });

  it("may fill the limit, with or without Content-Length, and no more", async () => {
    const { open, invoke } = await serve();
    const sized = (bytes: number) => '{"tool":"echo"}'.padEnd(bytes);
    const headers = { ...bearer(TOKEN), connection: "keep-alive" };
    const chunked = (body: string) => {
      const { outgoing, answer } = open("POST", "/tools/invoke", headers);
      outgoing.write(body);
      outgoing.end();
      return answer;
    };
    for (const post of [chunked, (body: string) => invoke(body, headers)]) {
      expect((await post(sized(MAX_BODY_BYTES))).status).toBe(200);
      const { status, json } = await post(sized(MAX_BODY_BYTES + 1));
      expect([status, json]).toEqual([413, { error: { type: "invalid_request_error", message: expect.any(String) } }]);
    }
  });

  it("is refused before it is sent, when its declared length is over the limit", async () => {
    const { open } = await serve();
    const { outgoing, answer } = open("POST", "/tools/invoke", { ...bearer(TOKEN), "content-length": 1e9 });
    outgoing.flushHeaders();
    expect((await answer).status).toBe(413);
  });
});
