import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import * as Effect from "effect/Effect";
import { PLUGIN_API_VERSION } from "../../../domain/contract/api.js";
import type { BridgedTools, ToolBridge } from "../../../services/ports/tool-bridge.js";
import { bearerOf } from "../../http/gatekeeper.js";
import { withJsonBody } from "../../http/json-body.js";
import { send, sendInstead, statusReply } from "../../http/replies.js";
import { toMcpResult, toMcpTool } from "../server/shapes.js";

const LOOPBACK = "127.0.0.1";

const hasToken = (request: IncomingMessage, token: string): boolean => {
  const [given, wanted] = [Buffer.from(bearerOf(request) ?? ""), Buffer.from(token)];
  return given.length === wanted.length && timingSafeEqual(given, wanted);
};

/** A run's tools never change, so there is nothing to keep between requests, and each gets a server of its own. */
const answer = async (
  { tools, call }: BridgedTools,
  request: IncomingMessage,
  response: ServerResponse,
  body: unknown,
): Promise<void> => {
  const listed = tools.map(toMcpTool);
  const server = new Server({ name: "chela", version: PLUGIN_API_VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args = {} } }, { signal }) => {
    const isStructured = listed.some((tool) => tool.name === name && tool.outputSchema);
    return toMcpResult(name, await call(name, args, signal), isStructured);
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.once("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, body);
};

export const openBridge: ToolBridge["Type"]["open"] = (offer) => {
  const token = randomBytes(32).toString("hex");
  const http = createServer((request, response) => {
    if (!hasToken(request, token)) return send(response, statusReply(401));
    if (request.method !== "POST") return send(response, statusReply(405, { allow: "POST" }));
    withJsonBody(request, response, (body) => {
      answer(offer, request, response, body).catch(() => sendInstead(response, statusReply(500)));
    });
  });
  const listening = Effect.acquireRelease(
    Effect.tryPromise({ try: () => once(http.listen(0, LOOPBACK), "listening"), catch: (error) => error as Error }),
    () => Effect.sync(() => http.close().closeAllConnections()),
  );
  return Effect.map(listening, () => ({
    url: `http://${LOOPBACK}:${(http.address() as AddressInfo).port}/mcp`,
    token,
  }));
};
