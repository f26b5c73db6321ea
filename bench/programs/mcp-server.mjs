// An MCP server on the official SDK, with one tool that tells whose token it was called with. It counts its sessions.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const sessions = new Map();
let mostSessions = 0;
const tools = [{ name: "whoami", inputSchema: { type: "object", properties: { note: { type: "string" } } } }];

const open = async () => {
  const id = randomUUID();
  const server = new Server({ name: "bench", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, (_call, { requestInfo }) => ({
    content: [{ type: "text", text: requestInfo.headers.authorization }],
  }));
  server.onclose = () => sessions.delete(id);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
  mostSessions = Math.max(mostSessions, sessions.set(id, transport).size);
  await server.connect(transport);
  return transport;
};

const http = createServer(async (request, response) => {
  const id = request.headers["mcp-session-id"];
  const transport = id ? sessions.get(id) : await open();
  if (transport) await transport.handleRequest(request, response);
  else response.writeHead(404).end();
});
await once(http.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
process.on("message", () => process.send({ mostSessions }));
process.on("disconnect", () => process.exit());
process.send({ url: `http://127.0.0.1:${http.address().port}/mcp` });
