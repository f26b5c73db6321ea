import { describe } from "vitest";
import { mcpClientContract } from "./client-contract.js";
import { local, remote } from "./clients.js";
import contractTools from "./fixtures/contract-tools.mjs";
import { defaultTools, fixture, isRunning, startMcpServer, stdioServer, text } from "./servers.js";

describe("stdio", () =>
  mcpClientContract(({ pageSize = 100 }) => ({
    endpoint: local(stdioServer(`--page=${pageSize}`, `--tools=${fixture("contract-tools.mjs")}`)),
    kill: (client) => client.call("exit"),
    isIdle: async (client) => {
      const pid = await client.json("pid");
      return () => !isRunning(pid);
    },
  })));

describe.each([
  ["streamable HTTP", { transport: "streamable-http" }],
  ["SSE", { transport: "sse" }],
] as const)("%s", (_, wire) =>
  mcpClientContract(async (options) => {
    const tools = [...defaultTools, { name: "hung", run: (_, { hung }) => text(hung) }, ...contractTools];
    const server = await startMcpServer({ ...wire, ...options, tools });
    return {
      endpoint: remote(server),
      kill: server.stop,
      isIdle: () => () => server.openSessions() + server.openSockets() === 0,
    };
  }),
);
