import { expect, it } from "vitest";
import { startMcpServer, stdioServer } from "../mcp/servers.js";
import { user } from "../support/cli.js";

const vault = (...names: string[]) => ({
  source: `export default (api) => {
    for (const serverName of ${JSON.stringify(names)}) api.registerMcpServerConnectionResolver({ serverName, resolve: () => null });
  };`,
});

it("shows a ready, a failed, a scoped and a disabled server, and none of their secrets", async () => {
  const locked = await startMcpServer({ intercept: (_request, response) => response.writeHead(401).end() });
  const { origin, host } = new URL(locked.url);
  const servers = {
    local: { ...stdioServer("hush-1"), env: { KEY: "hush-2" }, toolFilter: { include: ["echo", "pid"] } },
    locked: { url: `http://me:hush-3@${host}/hush-4?key=hush-5`, headers: { "X-Key": "hush-6" } },
    mail: { url: `${origin}/hush-7` },
    off: { enabled: false, command: "unused --key hush-8" },
  };
  const { chela } = user({ vault: vault("mail") }, { mcp: { servers } });
  const [text, json] = await Promise.all([chela("mcp list"), chela("mcp list --json")]);

  expect(json.json).toEqual({
    local: {
      name: "local",
      state: "ready",
      transport: "stdio",
      target: process.execPath,
      tools: ["local__echo", "local__pid"],
    },
    locked: {
      name: "locked",
      state: "failed",
      transport: "auto",
      target: origin,
      tools: [],
      error: { code: "mcp_unauthorized", message: expect.stringContaining("HTTP 401"), fix: expect.any(String) },
    },
    mail: { name: "mail", state: "scoped", transport: "auto", resolverPluginId: "vault", tools: [] },
    off: { name: "off", state: "disabled", transport: "stdio", target: "unused --key ***", tools: [] },
  });
  expect(
    text.stdout
      .split("\n")
      .slice(0, 5)
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ["SERVER", "STATE", "TOOLS", "TRANSPORT", "ADDRESS", "DECLARED BY"],
    ["local", "ready", "2", "stdio", expect.any(String), "config"],
    ["locked", "failed", "auto", origin, "config"],
    ["mail", "scoped", "auto", "for each requester, from vault", "config"],
    ["off", "disabled", "stdio", "unused --key ***", "config"],
  ]);
  expect(text.stdout).toContain("mcp_unauthorized");
  for (const { code, stdout, stderr } of [text, json])
    expect([code, stdout + stderr]).toEqual([0, expect.not.stringContaining("hush")]);
});

it("says where servers are declared when there is none", async () => {
  expect((await user().chela("mcp list")).stdout).toContain("Add one under mcp.servers");
});

it("has doctor name a resolver without a server and a server without one, which manifests alone cannot tell", async () => {
  const { chela } = user({ vault: vault("mail", "mial") }, { mcp: { servers: { mail: {}, orphan: {} } } });
  const [doctor, list] = await Promise.all([chela("plugins doctor"), chela("plugins list --json")]);
  expect(doctor.stdout.match(/mcp_server_\w+/g)?.sort()).toEqual(["mcp_server_undeclared", "mcp_server_unresolved"]);
  expect(doctor.stdout).toContain('Declare "mial"');
  expect(doctor.stdout).toContain('"orphan" has no command');
  expect([list.code, list.stdout]).toEqual([0, expect.not.stringContaining("mcp_server_")]);
});
