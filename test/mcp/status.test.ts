import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { inline } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { scratch } from "../support/scratch.js";
import { as, bearer, resolver } from "./host.js";
import { startMcpServer, stdioServer } from "./servers.js";

const READ = { scopes: ["operator.read"] };
const NONE = { resolving: 0, connecting: 0, ready: 0 };

const open = async (servers: any, plugins: any[] = []) => {
  const host = await hostWith({ plugins, config: { mcp: { servers } } });
  const rows = async () =>
    Object.fromEntries((await host.call("mcp.status", {}, READ)).servers.map((row) => [row.name, row]));
  return { host, rows };
};

it("starts no server to look, and leaves the check to those who may write", async () => {
  const [tools, mark] = ["tools.mjs", "started"].map((name) => join(scratch(), name));
  writeFileSync(tools, `(await import("node:fs")).writeFileSync(${JSON.stringify(mark)}, ""); export default [];`);
  const { host, rows } = await open({ local: stdioServer(`--tools=${tools}`), other: stdioServer() });
  expect((await rows()).local).toEqual({
    ...{ name: "local", state: "idle", transport: "stdio", target: process.execPath },
    ...{ tools: [], connections: NONE },
  });
  await expect(host.call("mcp.check", { name: "local" }, READ)).rejects.toThrow(/operator.write/);
  await expect(host.call("mcp.check", { name: "nowhere" })).rejects.toThrow("No MCP server has this name.");
  expect(existsSync(mark)).toBe(false);

  const checked = await host.call("mcp.check", { name: "local" }, { scopes: ["operator.write"] });
  expect(checked).toMatchObject({ state: "ready", tools: expect.arrayContaining(["local__echo"]) });
  expect(existsSync(mark)).toBe(true);
  await host.tools.invoke("local__echo", {}, { sessionKey: "private-session" });
  expect(await rows()).toMatchObject({ local: { connections: { ready: 2 } }, other: { state: "idle" } });
  expect(JSON.stringify(await rows())).not.toContain("private-session");
});

it("keeps a lost connection's error until the server is back", async () => {
  const { host, rows } = await open({ local: stdioServer() });
  await host.tools.invoke("local__exit", {}).catch(() => {});
  await expect
    .poll(async () => (await rows()).local)
    .toMatchObject({ state: "failed", connections: NONE, error: { atMs: host.clock.now() } });
  const back = await host.call("mcp.check", { name: "local" });
  expect([back.state, back.error]).toEqual(["ready", undefined]);
});

it("says who declares each server, and why one is not tried", async () => {
  const shipper = inline("shipper", () => {}, {
    mcpServers: { shipped: stdioServer() },
    activation: { onStartup: false },
  });
  const { rows } = await open(
    { off: { ...stdioServer(), enabled: false }, both: { command: "x", url: "http://127.0.0.1/" }, bare: {} },
    [shipper],
  );
  expect(await rows()).toMatchObject({
    off: { state: "disabled" },
    both: { state: "refused", error: { code: "mcp_server_invalid", fix: "Keep one of the two." } },
    bare: { state: "refused", error: { code: "mcp_server_unresolved" } },
    shipped: { state: "idle", pluginId: "shipper" },
  });
});

it("shows no credential, argument or variable, even of a server that fails", async () => {
  const { url } = await startMcpServer();
  const { host, rows } = await open({
    remote: { url: `${url}?key=hush-query`, headers: { Authorization: "Bearer hush-header" } },
    local: { ...stdioServer("hush-argument"), env: { PLAIN: "hush-variable" } },
    missing: { command: `${join(scratch(), "absent")} --token hush-command` },
  });
  const checked = await Promise.all(["remote", "local", "missing"].map((name) => host.call("mcp.check", { name })));
  expect(checked.map(({ state }) => state)).toEqual(["ready", "ready", "failed"]);
  expect(checked[0].target).toBe(new URL(url).origin);
  expect(JSON.stringify([checked, await rows()])).not.toContain("hush");
});

it("counts requesters' connections and tells of their failures, but never who they are", async () => {
  const { url } = await startMcpServer();
  let isDown = true;
  const vault = resolver(({ requesterSenderId: id }) => {
    if (id === "user-bo" && isDown) throw new Error(`No token for ${id}`);
    return id === "user-cy" ? null : bearer(url, `token-of-${id}`);
  });
  const { host, rows } = await open({ mail: {} }, [vault]);
  for (const id of ["user-al", "user-cy"]) await host.tools.list(as(id));
  expect((await rows()).mail).toEqual({
    ...{ name: "mail", state: "scoped", transport: "auto", resolverPluginId: "vault" },
    ...{ tools: [], connections: { ...NONE, ready: 1 } },
  });
  for (const id of ["user-bo", "user-di"]) await host.tools.list(as(id));
  const { mail } = await rows();
  expect(mail).toMatchObject({ state: "scoped", connections: { ready: 2 }, error: { code: "mcp_resolver_failed" } });
  expect(JSON.stringify(mail)).not.toContain("user-");
  isDown = false;
  await host.tools.list(as("user-bo"));
  expect((await rows()).mail.error).toBeUndefined();
});
