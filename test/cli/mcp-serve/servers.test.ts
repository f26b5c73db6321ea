import { describe, expect, inject, it, vi } from "vitest";
import { isRunning, launchedServer, startMcpServer, stdioServer } from "../../mcp/servers.js";
import { user } from "../../support/cli.js";
import { writeFiles } from "../../support/scratch.js";
import { logs, TOKEN, textOf, transports } from "./support.js";

const namesOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);
const pidOf = async (client) => Number(textOf(await client.callTool({ name: "local__pid" })));
const ends = (pid: number) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), { timeout: 10_000 });

const withLocal = () => user({}, { mcp: { servers: { local: stdioServer() } } });

const hello = {
  source: `export default (api) => api.registerTool({ name: "hello", description: "hello", parameters: { type: "object" },
    execute: () => ({ content: [] }) });`,
};

describe("a static server's process", () => {
  it("is one session's, and ends with it", async () => {
    const server = await transports.http(withLocal());
    const [leaving, staying] = [await server.client(), await server.client()];
    const [first, second] = await Promise.all([pidOf(leaving), pidOf(staying)]);
    await leaving.transport.terminateSession();
    await ends(first);
    expect(await pidOf(staying)).toBe(second);
  });

  it("ends with a session that still waits for it", async () => {
    const silent = {
      command: process.execPath,
      args: ["-e", "console.error('pid', process.pid); process.stdin.resume()"],
    };
    const server = await transports.http(user({}, { mcp: { servers: { silent } } }), ["--verbose"]);
    const client = await server.client();
    client.listTools().catch(() => {});
    const [, pid] = await server.sees(/silent.* pid (\d+)/);
    await client.transport.terminateSession();
    await ends(Number(pid));
    server.child.kill("SIGTERM");
    expect((await server.ended).stderr.match(/silent.* pid \d+/g)).toHaveLength(1);
  });

  it("does not outlive a host that is killed, though it ignores end of input and SIGTERM", async () => {
    const server = await transports.http(user({}, { mcp: { servers: { local: launchedServer() } } }));
    const pid = await pidOf(await server.client());
    server.child.kill("SIGKILL");
    await ends(pid);
  });

  it("outlasts a client of a shared session", async () => {
    const server = await transports.http(withLocal(), ["--session-key", "team"]);
    const leaving = await server.client();
    const pid = await pidOf(leaving);
    await leaving.transport.terminateSession();
    expect(await pidOf(await server.client())).toBe(pid);
  });
});

describe("a config that names its own mcp serve", () => {
  it("starts one copy, which has only the servers that are new with it", async () => {
    const person = user({ hello });
    writeFiles(person.home, {
      "pack/.mcp.json": { mcpServers: { packed: { ...stdioServer(), toolFilter: { include: ["pid"] } } } },
    });
    const self = { command: process.execPath, args: [inject("cli"), "mcp", "serve", "--plugin", "pack"] };
    person.configure({ mcp: { servers: { self, local: { ...stdioServer(), toolFilter: { include: ["pid"] } } } } });
    const server = await transports.stdio(person, ["--verbose"]);
    expect((await namesOf(await server.client())).sort()).toEqual([
      "hello",
      "local__pid",
      "self__hello",
      "self__packed__pid",
    ]);
    await logs(server, "mcp_server_loop");
  });

  it("does not connect to its own port", async () => {
    const person = user({ hello });
    const server = await transports.http(person);
    const client = await server.client();
    const docs = { url: (await startMcpServer({ tools: [{ name: "search" }] })).url };
    person.configure({
      mcp: { servers: { docs, self: { url: server.url, headers: { authorization: `Bearer ${TOKEN}` } } } },
    });
    await vi.waitFor(async () => expect(await namesOf(client)).toEqual(["hello", "docs__search"]), { timeout: 10_000 });
    await logs(server, "mcp_server_loop");
  });
});
