import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { echoTool, inline, refusal, startHost } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { agent, calling } from "../turns/support.js";
import { as, clockHost, MINUTE, resolver, SECOND, said } from "./host.js";
import { isRunning, launchedServer, PIXEL, startMcpServer, stdioServer, text } from "./servers.js";

const serving = (servers: object, more = {}) => ({ ...more, mcp: { servers } });
const inSession = (name: string | number) => ({ sessionKey: `agent:main:${name}` });
const pidOf = async (tools, caller = {}) => Number(said(await tools.invoke("local__pid", {}, caller)));

describe("tools", () => {
  it.each(["streamable-http", "sse"] as const)("lists every page, and calls them, over %s", async (transport) => {
    const server = await startMcpServer({ transport, pageSize: 2 });
    const docs = {
      url: server.url,
      transport,
      headers: { Authorization: "Bearer fixed" },
      toolFilter: { exclude: ["h*"] },
    };
    const { tools } = await startHost({ config: serving({ docs }) });
    const listed = await tools.list();
    expect(listed.map(({ name }) => name)).toEqual(
      ["echo", "fail", "image", "structured", "whoami"].map((name) => `docs__${name}`),
    );
    expect(listed[0]).toMatchObject({ pluginId: "bundle-mcp", description: "Answers with its text." });
    expect(said(await tools.invoke("docs__whoami"))).toContain("Bearer fixed");
    expect((await tools.invoke("docs__image")).content).toEqual([
      { type: "image", data: PIXEL, mimeType: "image/png" },
    ]);
    expect((await tools.invoke("docs__structured")).details).toMatchObject({ structuredContent: { answer: 42 } });
    expect(await tools.invoke("docs__fail")).toMatchObject({ isError: true });
    expect(await refusal(tools.invoke("docs__hang"))).toMatchObject({ code: "tool_not_found" });
    expect(server.received("initialize")).toHaveLength(1);
  });

  it("starts a program from ~, in the config and in a bundle, and leaves its arguments alone", async () => {
    const HOME = scratch();
    symlinkSync(process.execPath, join(HOME, "node"));
    const entry = { ...stdioServer("~/a"), command: "~/node", cwd: "~" };
    const plugins = [scratch({ ".mcp.json": { packed: entry } })];
    const { tools } = await startHost({ config: serving({ local: entry }), plugins, env: { HOME } });
    for (const name of ["local__env", "packed__env"])
      expect(JSON.parse(said(await tools.invoke(name)))).toMatchObject({ cwd: HOME, args: ["~/a"] });
  });

  it("works with the protocol's example server", async () => {
    const entry = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
    const host = await startHost({ config: serving({ all: { command: process.execPath, args: [entry] } }) });
    const { tools } = host;
    expect((await tools.list()).length).toBeGreaterThan(12);
    expect(said(await tools.invoke("all__get-sum", { a: 2, b: 3 }))).toContain("5");
    expect((await tools.invoke("all__get-tiny-image")).content).toContainEqual(
      expect.objectContaining({ type: "image" }),
    );
    expect(said(await tools.invoke("all__prompts_list"))).toContain("simple-prompt");
    const onUpdate = vi.fn();
    await tools.invoke("all__trigger-long-running-operation", { duration: 0.02, steps: 2 }, { onUpdate });
    expect(onUpdate.mock.calls[0][0].details).toMatchObject({ progress: 1, total: 2 });
    expect(await host.diagnostics()).toEqual([]);
  });

  it("follows a list that changes", async () => {
    const server = await startMcpServer({ transport: "sse", tools: [{ name: "old" }] });
    const host = await clockHost({ config: serving({ docs: { url: server.url } }) });
    expect([await host.names(), await host.names()]).toEqual([["docs__old"], ["docs__old"]]);
    expect(server.received("tools/list")).toHaveLength(1);
    await server.setTools([{ name: "new" }]);
    await expect.poll(host.names).toEqual(["docs__new"]);
    expect(await refusal(host.invoke("docs__old"))).toMatchObject({ code: "tool_not_found" });
  });

  it.each([
    { $schema: "http://json-schema.org/draft-07/schema#", pair: { items: [{ type: "string" }, { type: "number" }] } },
    {
      $schema: "https://json-schema.org/draft/2019-09/schema",
      pair: { items: [{ type: "string" }, { type: "number" }] },
    },
    {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      pair: { prefixItems: [{ type: "string" }, { type: "number" }] },
    },
    { pair: { prefixItems: [{ type: "string", format: "made-up" }, { type: "number" }], "x-vendor": true } },
  ])("checks arguments against %j", async ({ pair, ...draft }) => {
    const inputSchema = {
      ...draft,
      type: "object",
      properties: { pair: { type: "array", ...pair } },
      required: ["pair"],
    };
    const server = await startMcpServer({ tools: [{ name: "t", inputSchema }] });
    const { tools } = await startHost({ config: serving({ docs: { url: server.url } }) });
    await tools.invoke("docs__t", { pair: ["a", 1] });
    expect(await refusal(tools.invoke("docs__t", { pair: [1, "a"] }))).toMatchObject({
      code: "tool_arguments_invalid",
    });
    expect(server.received("tools/call")).toHaveLength(1);
  });

  it("reports a tool whose schema is unusable or whose name is taken, and offers the others", async () => {
    const bad = { name: "bad", inputSchema: { type: "object", properties: { a: { $ref: "#/nowhere" } } } };
    const server = await startMcpServer({ tools: [bad, { name: "good" }, { name: "taken" }] });
    const host = await clockHost({ config: serving({ docs: { url: server.url } }), tools: [echoTool("docs__taken")] });
    expect(await host.names()).toEqual(["docs__taken", "docs__good"]);
    expect((await host.codes()).sort()).toEqual(["registration_duplicate", "tool_schema_invalid"]);
  });
});

describe("the one tool path", () => {
  it("runs no tool that a hook blocks, through any entrance", async () => {
    const server = await startMcpServer();
    const wall = inline("wall", (api) => api.on("before_tool_call", () => ({ block: true, blockReason: "No." })));
    const plugins = [wall, resolver(() => ({ url: server.url }))];
    const script = [calling("docs__echo"), calling("mail__echo"), "Done."];
    const { host, send, sent } = await agent(script, {
      config: serving({ docs: { url: server.url }, mail: {} }),
      plugins,
    });
    for (const name of ["docs__echo", "mail__echo"]) {
      expect(await refusal(host.tools.invoke(name, {}, as("ann")))).toMatchObject({ code: "tool_blocked" });
    }
    await send("Go.", as("ann"));
    expect(sent(3).filter((line) => line.startsWith("tool"))).toEqual(["tool: No.", "tool: No."]);
    const run = await host.runs.open({ prompt: "Go.", model: { provider: "p", id: "m" }, ...as("ann") });
    expect(said(await run.callTool("mail__echo", {}))).toBe("No.");
    await run.end();
    const { url } = await host.listen({ port: 0, auth: "none" });
    const body = JSON.stringify({ tool: "docs__echo" });
    const headers = { "content-type": "application/json" };
    expect((await fetch(`${url}/tools/invoke`, { method: "POST", headers, body })).status).toBe(403);
    expect(server.received("tools/call")).toEqual([]);
  });

  it("gives each of two sessions' hooks their own ids, and lets hooks and middleware rewrite", async () => {
    const server = await startMcpServer();
    const seen: string[] = [];
    const register = (api) => {
      api.on("before_tool_call", ({ toolName }, { agentId, sessionKey, runId }) => {
        seen.push([toolName, agentId, sessionKey, runId].join(" "));
        return { params: { text: runId } };
      });
      api.registerAgentToolResultMiddleware(({ result }) => ({ result: text(`${said(result)}!`) }), {
        runtimes: ["openclaw"],
      });
    };
    const plugins = [inline("p", register, { contracts: { agentToolResultMiddleware: ["openclaw"] } }, true)];
    const script = ({ messages }) =>
      messages.at(-1).role === "tool"
        ? messages.at(-1).content
        : { toolCalls: ["own", "docs__echo"].map((name) => ({ name, arguments: {} })) };
    const { send } = await agent(script, {
      config: serving({ docs: { url: server.url } }),
      plugins,
      tools: [echoTool("own")],
    });
    const results = await Promise.all(
      ["a", "b"].map((id) => send("Go.", { sessionKey: `agent:${id}:x`, runId: `run-${id}` })),
    );
    expect(results.map((result) => result.text)).toEqual(["run-a!", "run-b!"]);
    expect(seen.sort()).toEqual(
      ["docs__echo", "own"].flatMap((tool) => ["a", "b"].map((id) => `${tool} ${id} agent:${id}:x run-${id}`)),
    );
  });

  it.each([
    [{ deny: ["bundle-mcp"] }, []],
    [{ deny: ["docs__*"] }, []],
    [{ profile: "minimal" }, []],
    [{ allow: ["other__*", "read"] }, []],
    [{ profile: "coding" }, ["docs__a", "docs__b"]],
    [{ deny: ["docs__a"] }, ["docs__b"]],
    [{ allow: ["DOCS__a"] }, ["docs__a"]],
    [{ profile: "minimal", alsoAllow: ["*__b"] }, ["docs__b"]],
  ])("under the policy %j, offers %j, and connects only for those", async (tools, names) => {
    const server = await startMcpServer({ tools: [{ name: "a" }, { name: "b" }] });
    const host = await clockHost({ config: serving({ docs: { url: server.url } }, { tools }) });
    expect(await host.names()).toEqual(names);
    for (const name of ["docs__a", "docs__b"]) {
      expect(
        await host.invoke(name).then(
          () => true,
          () => false,
        ),
      ).toBe(names.includes(name));
    }
    expect(server.requests.length > 0).toBe(names.length > 0);
  });
});

describe("a server in trouble", () => {
  it("times a call out, and cancels it at the server, as an abort does", async () => {
    const server = await startMcpServer();
    const host = await clockHost({ config: serving({ docs: { url: server.url, requestTimeoutMs: 2 * SECOND } }) });
    const slow = refusal(host.invoke("docs__hang"));
    await expect.poll(() => server.hung.started).toBe(1);
    await host.adjust(2 * SECOND);
    expect(await slow).toMatchObject({ _tag: "ToolFailed", code: "mcp_timeout" });
    const controller = new AbortController();
    const aborted = refusal(host.invoke("docs__hang", {}, { signal: controller.signal }));
    await expect.poll(() => server.hung.started).toBe(2);
    controller.abort();
    await aborted;
    await expect.poll(() => server.hung.cancelled).toBe(2);
    expect(said(await host.invoke("docs__echo", { text: "still here" }))).toBe("still here");
  });

  it("costs only its own tools, and is reported until it is back", async () => {
    let isDown = true;
    const flaky = await startMcpServer({
      tools: [{ name: "t" }],
      intercept: (_request, response) => isDown && response.writeHead(500).end(),
    });
    const babbler = await startMcpServer({ intercept: (_request, response) => response.end("<html>".repeat(1000)) });
    const good = await startMcpServer({ tools: [{ name: "t" }] });
    const servers = {
      flaky: { url: flaky.url },
      babbler: { url: babbler.url },
      gone: { command: "/no/such/program" },
      good: { url: good.url },
    };
    const host = await clockHost({ config: serving(servers) });
    expect(await host.names()).toEqual(["good__t"]);
    expect(await host.codes()).toHaveLength(3);
    expect(await refusal(host.invoke("gone__t"))).toMatchObject({ code: "mcp_connect_failed" });
    isDown = false;
    expect(await host.names()).toEqual(["flaky__t", "good__t"]);
    expect(await host.codes()).toHaveLength(2);
    await host.configure(serving({ good: servers.good }));
    expect(await host.codes()).toEqual([]);
  });

  it("holds up one list for its time limit, and later ones for a second", async () => {
    const mute = await startMcpServer({ intercept: ({ method }) => method === "tools/list" });
    const host = await clockHost({ config: serving({ mute: { url: mute.url } }) });
    for (const [count, ms] of [
      [1, 30 * SECOND],
      [2, SECOND],
    ]) {
      const names = host.names();
      await expect.poll(() => mute.received("tools/list")).toHaveLength(count);
      await host.adjust(ms);
      expect(await names).toEqual([]);
    }
  });

  it("is connected again after it has died, and the lost call is not repeated", async () => {
    const { tools } = await startHost({ config: serving({ local: stdioServer() }) });
    const first = await pidOf(tools);
    expect(await refusal(tools.invoke("local__exit"))).toMatchObject({ code: "mcp_connection_lost" });
    expect(await pidOf(tools)).not.toBe(first);
  });

  it("is connected again after its session has expired", async () => {
    const server = await startMcpServer();
    const host = await clockHost({ config: serving({ docs: { url: server.url } }) });
    await host.invoke("docs__echo");
    await server.expireSessions();
    await host.invoke("docs__echo").catch(() => {});
    expect(said(await host.invoke("docs__echo", { text: "back" }))).toBe("back");
  });
});

describe("a connection's life", () => {
  it("is its session's: 20 sessions open and close, and leave no process", async () => {
    const { host, send } = await agent(() => "Done.", { config: serving({ local: launchedServer() }) });
    const sessions = Array.from({ length: 20 }, (_, index) => inSession(index));
    const pids = await Promise.all(sessions.map((session) => pidOf(host.tools, session)));
    expect(new Set(pids).size).toBe(20);
    await send("Hello.", sessions[0]);
    expect(await pidOf(host.tools, sessions[0])).toBe(pids[0]);
    await Promise.all(sessions.slice(0, 10).map((session) => send("/reset", session)));
    expect(pids.map(isRunning)).toEqual(pids.map((_, index) => index >= 10));
    await host.close();
    expect(pids.filter(isRunning)).toEqual([]);
  });

  it("ends with a run whose session has no future", async () => {
    const server = await startMcpServer();
    const gateway = { http: { endpoints: { chatCompletions: { enabled: true } } } };
    const { host } = await agent(() => "Done.", { config: serving({ docs: { url: server.url } }, { gateway }) });
    const { url } = await host.listen({ port: 0, auth: "none" });
    const complete = (more = {}) =>
      fetch(`${url}/v1/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ messages: [{ role: "user", content: "Hi." }], ...more }),
      });
    await complete();
    await complete({ user: "ann" });
    expect(server.received("initialize")).toHaveLength(2);
    await expect.poll(server.openSessions).toBe(1);
  });

  it("ends when idle, only if the config says so", async () => {
    const server = await startMcpServer();
    const servers = { docs: { url: server.url } };
    const host = await clockHost({ config: { mcp: { servers } } });
    await host.names();
    await host.adjust(60 * MINUTE);
    await host.names();
    expect(server.received("initialize")).toHaveLength(1);
    await host.configure({ mcp: { servers, sessionIdleTtlMs: 2 * MINUTE } });
    await host.adjust(3 * MINUTE);
    await expect.poll(server.openSessions).toBe(0);
  });

  it("outlasts a reload that leaves its server alone", async () => {
    const [kept, changed] = await Promise.all(
      [1, 2].map(() => startMcpServer({ tools: [{ name: "a" }, { name: "b" }] })),
    );
    const host = await clockHost({ config: serving({ kept: { url: kept.url }, changed: { url: changed.url } }) });
    await host.names();
    await host.configure(
      serving({ kept: { url: kept.url }, changed: { url: changed.url, toolFilter: { include: ["b"] } } }),
    );
    expect(await host.names()).toEqual(["kept__a", "kept__b", "changed__b"]);
    expect([kept, changed].map((server) => server.received("initialize").length)).toEqual([1, 2]);
    await expect.poll(changed.openSessions).toBe(1);
  });
});

describe("views", () => {
  const uri = "ui://chart/view.html";
  const start = async (more = {}) => {
    const server = await startMcpServer({
      tools: [{ name: "chart", _meta: { ui: { resourceUri: uri } } }],
      resources: [
        { uri, mimeType: "text/html;profile=mcp-app", text: "<p>Chart</p>", _meta: { ui: { prefersBorder: true } } },
        { uri: "ui://other", mimeType: "text/html;profile=mcp-app", text: "<p>Other</p>" },
      ],
    });
    const config = { mcp: { servers: { docs: { url: server.url }, mail: {} }, ...more } };
    return startHost({ config, plugins: [resolver(() => ({ url: server.url }))] });
  };

  it("records a static server's view for its result, which can then be read", async () => {
    const host = await start();
    const { mcpApp } = (await host.tools.invoke("docs__chart", {}, { toolCallId: "call-1" })).details.mcpAppPreview;
    expect(mcpApp).toMatchObject({ serverName: "docs", toolName: "chart", uiResourceUri: uri, toolCallId: "call-1" });
    expect(await host.mcp.readView(mcpApp)).toEqual({ html: "<p>Chart</p>", ui: { prefersBorder: true } });
    expect(await refusal(host.mcp.readView({ ...mcpApp, uiResourceUri: "ui://other" }))).toMatchObject({
      code: "mcp_view_unavailable",
    });
  });

  it("never records or reads a scoped server's, and leaves its result alone", async () => {
    const host = await start();
    const result = await host.tools.invoke("mail__chart", {}, as("ann"));
    expect(result).toEqual({ ...text("chart"), details: { mcpServer: "mail", mcpTool: "chart" } });
    expect(await refusal(host.mcp.readView({ serverName: "mail", uiResourceUri: uri }))).toMatchObject({
      code: "mcp_view_unavailable",
    });
  });

  it("records none when they are turned off", async () => {
    const host = await start({ apps: { enabled: false } });
    expect((await host.tools.invoke("docs__chart")).details.mcpAppPreview).toBeUndefined();
  });
});
