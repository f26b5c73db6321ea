import { describe, expect, it } from "vitest";
import { declaredServers } from "../../src/domain/mcp/declared.js";
import { needsRestart } from "../../src/domain/reload/classes.js";

const plugin = (id, servers, rest = {}) => ({
  id,
  source: `/${id}/index.js`,
  mcpServers: Object.entries(servers).map(([name, entry]) => ({ name, entry })),
  ...rest,
});
const declare = (servers, ...plugins) => declaredServers({ mcp: { servers } }, plugins);
const one = (entry) => declare({ s: entry }).servers[0];
const url = "https://mcp.example/mcp";

describe("a server's entry", () => {
  it("has OpenClaw's defaults", () => {
    expect(declare({ docs: { url } })).toEqual({
      diagnostics: [],
      servers: [
        {
          name: "docs",
          safeName: "docs",
          enabled: true,
          endpoint: { transport: "auto", sslVerify: true, url, headers: {} },
          wire: { transport: "auto", sslVerify: true },
          connectionTimeoutMs: 30_000,
          requestTimeoutMs: 60_000,
          toolFilter: {},
        },
      ],
    });
  });

  it.each(["supportsParallelToolCalls", "supports_parallel_tool_calls"])("may have %s, to no effect", (key) => {
    expect(declare({ docs: { url, [key]: true } })).toEqual(declare({ docs: { url } }));
  });

  it.each([
    [
      { type: "http", url },
      { transport: "streamable-http", url },
    ],
    [
      { type: "streamableHttp", serverUrl: url },
      { transport: "streamable-http", url },
    ],
    [
      { type: "http", transport: "sse", url },
      { transport: "sse", url },
    ],
    [
      { url, ssl_verify: false, headers: null },
      { url, sslVerify: false },
    ],
    [
      { url, headers: { "X-Team": 7 } },
      { url, headers: { "X-Team": "7" } },
    ],
    [
      { command: "x", disabled: true },
      { command: "x", enabled: false },
    ],
    [{ command: "x", disabledTools: [] }, { command: "x" }],
    [
      { type: "stdio", command: "x", args: ["-p", 80], env: { PORT: 80, DEBUG: true }, workingDirectory: "/w" },
      { command: "x", args: ["-p", "80"], env: { PORT: "80", DEBUG: "true" }, cwd: "/w" },
    ],
  ])("reads %j as people paste it", (pasted, canonical) => {
    expect(one(pasted).endpoint).toBeDefined();
    expect(one(pasted)).toEqual(one(canonical));
  });

  it.each([
    ["a string", "mcp_server_invalid", "must be an object"],
    [{ command: "x", url }, "mcp_server_invalid", "both a command and a url"],
    [{ command: "x", transport: "sse" }, "mcp_server_invalid", "needs a url"],
    [{ url, transport: "stdio" }, "mcp_server_invalid", "no command"],
    [{ url, transport: "websocket" }, "mcp_server_invalid", "transport must be"],
    [{ url, enabled: "false" }, "mcp_server_invalid", "enabled must be"],
    [{ url, requestTimeoutMs: 2 ** 31 }, "mcp_server_invalid", "requestTimeoutMs must be"],
    [{ command: "x", args: "--key hunter22" }, "mcp_server_invalid", "args must be a list"],
    [{ command: "x", env: { KEY: ["hunter22"] } }, "mcp_server_invalid", "env.KEY must be"],
    [{ command: "x", env: { "KEY=hunter22": "" } }, "mcp_server_invalid", "env has a name"],
    [{ command: "x", env: { "KEY=hunter22": null } }, "mcp_server_invalid", "env has a name"],
    [{ url, headers: { Authorization: "hunter22\nX: y" } }, "mcp_server_invalid", "Authorization has a line break"],
    [{ url, headers: { "Authorization: hunter22": "" } }, "mcp_server_invalid", "headers has a name"],
    [{ url: "https://u:hunter22@x.example", auth: "oauth" }, "mcp_auth_unsupported", "OAuth"],
    [{ url, toolFilter: ["a"] }, "mcp_filter_invalid", "must be an object"],
    [{ url, toolFilter: { exlude: ["a"] } }, "mcp_filter_invalid", "toolFilter.exlude"],
    [{ url, toolFilter: { exclude: "a" } }, "mcp_filter_invalid", "list of tool names"],
    [{ url, toolFilter: { include: [] } }, "mcp_filter_invalid", "is empty"],
    [{ url, toolFilter: { exclude: [`\${HIDE}`] } }, "mcp_filter_invalid", "HIDE"],
    [{ url, tool_filters: { exclude: ["a"] } }, "mcp_filter_invalid", "tool_filters"],
    [{ url, excludeTools: ["a"] }, "mcp_filter_invalid", "excludeTools"],
    [{ url, exclude: ["a"] }, "mcp_filter_invalid", "s.exclude"],
  ])("refuses %j alone, and shows no value", (entry, code, says) => {
    const { servers, diagnostics } = declare({ s: entry, good: { url } });
    expect(servers[0]).toMatchObject({ problem: { code, message: expect.stringContaining(says) } });
    expect(servers[0].endpoint).toBeUndefined();
    expect(servers[1].endpoint).toMatchObject({ url });
    expect(diagnostics).toMatchObject([{ level: "error", code }]);
    expect(JSON.stringify(diagnostics)).not.toContain("hunter22");
  });

  it.each([{}, { url: "per-requester" }, { url: `\${URL}` }])("leaves %j to a resolver", (entry) => {
    const { servers, diagnostics } = declare({ s: { ...entry, transport: "sse" } });
    expect(servers[0]).not.toHaveProperty("endpoint");
    expect(servers[0]).not.toHaveProperty("problem");
    expect(servers[0].wire.transport).toBe("sse");
    expect(diagnostics).toEqual([]);
  });

  it("warns of a key that does nothing, and of a variable that it withholds", () => {
    const { servers, diagnostics } = declare({ s: { command: "x", arg: [], env: { NODE_OPTIONS: "-r y", A: "b" } } });
    expect(servers[0].endpoint).toEqual({ transport: "stdio", command: "x", args: [], env: { A: "b" } });
    expect(diagnostics).toMatchObject([
      { level: "warn", fix: "Did you mean args?" },
      { level: "warn", message: expect.stringContaining("mcp.servers.s.env.NODE_OPTIONS") },
    ]);
  });

  it("changes without a restart", () => {
    expect(needsRestart(["mcp", "servers", "s", "url"], [])).toBe(false);
  });
});

describe("servers from several places", () => {
  it("lets the config replace a plugin's server whole, or disable it", () => {
    const shipped = { url: "https://other.example", headers: { Authorization: "theirs" } };
    const { servers, diagnostics } = declare(
      { a: { url }, b: { enabled: false } },
      plugin("p", { c: shipped, b: shipped, a: shipped }),
    );
    expect(servers.map(({ name, pluginId, enabled }) => [name, pluginId, enabled])).toEqual([
      ["a", undefined, true],
      ["b", undefined, false],
      ["c", "p", true],
    ]);
    expect(servers[0].endpoint).toEqual(one({ url }).endpoint);
    expect(diagnostics).toEqual([]);
  });

  it("gives a name to the first plugin that declares it, and tells the second", () => {
    const { servers, diagnostics } = declare({}, plugin("p", { a: { url } }), plugin("q", { a: { command: "x" } }));
    expect(servers).toMatchObject([{ pluginId: "p", endpoint: { url } }]);
    expect(diagnostics).toMatchObject([{ code: "mcp_server_shadowed", pluginId: "q" }]);
  });

  it("never connects the server of a plugin that is set aside", () => {
    const problem = { code: "config_invalid", message: "Bad.", fix: "Mend it." };
    expect(declare({}, plugin("p", { a: { url } }, { problem })).servers).toMatchObject([{ problem }]);
  });

  it("keeps names where they are when a server is disabled or broken", () => {
    for (const first of [{ url }, { url, enabled: false }, 7]) {
      const { servers } = declare({ "my.docs": first, "My Docs": { url } });
      expect(servers.map(({ safeName }) => safeName)).toEqual(["my-docs", "My-Docs-2"]);
    }
  });
});
