// Calls an MCP server's tool in one way, and times a round of calls whenever its parent asks.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROUND_MS = 400;
const [name, url] = process.argv.slice(2);
const args = { note: "claw" };
const tokenOf = (id) => `Bearer token-of-${id}`;

const home = mkdtempSync(join(tmpdir(), "chela-bench-"));
process.on("exit", () => rmSync(home, { recursive: true }));

/** Each gives a function that makes one call for a requester. */
const callers = {
  sdk: async () => {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const client = new Client({ name: "bench", version: "1.0.0" });
    const requestInit = { headers: { Authorization: tokenOf("first") } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    return () => client.callTool({ name: "whoami", arguments: args });
  },

  scoped: async () => {
    const { createHost } = await import("chela/promise");
    const resolve = async ({ requesterSenderId }) => ({ url, headers: { Authorization: tokenOf(requesterSenderId) } });
    const register = (api) => api.registerMcpServerConnectionResolver({ serverName: "mail", resolve });
    const host = await createHost({
      config: { mcp: { servers: { mail: { transport: "streamable-http" } } } },
      stateDir: home,
      plugins: [{ entry: { id: "vault", register } }],
    });
    return (requesterSenderId) => host.tools.invoke("mail__whoami", args, { requesterSenderId });
  },
};

const call = await callers[name]();
const checkedCall = async (id) => {
  const { content } = await call(id);
  if (content[0].text !== tokenOf(id)) throw new Error(`The call for ${id} carried "${content[0].text}".`);
};

const timeRound = async () => {
  let calls = 0;
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  for (; performance.now() - began < ROUND_MS; calls++) await checkedCall("first");
  const { user, system } = process.cpuUsage(cpuBefore);
  return { ms: (performance.now() - began) / calls, cpuMs: (user + system) / 1000 / calls };
};

/** All of them call at once, and then as many others do. A heap that follows the requesters would show between the two. */
const serveCrowds = async (size) => {
  const crowd = async (prefix) => {
    const began = performance.now();
    await Promise.all(Array.from({ length: size }, (_, index) => checkedCall(`${prefix}-${index}`)));
    const seconds = (performance.now() - began) / 1000;
    globalThis.gc();
    return { seconds, heapMb: process.memoryUsage().heapUsed / 2 ** 20 };
  };
  return { first: await crowd("early"), second: await crowd("late") };
};

process.on("message", async ({ crowd }) =>
  process.send({ name, ...(await (crowd ? serveCrowds(crowd) : timeRound())) }),
);
process.send({ name });
await once(process, "disconnect");
process.exit();
