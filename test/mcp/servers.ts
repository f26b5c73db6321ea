import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text as textOfStream } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** `command` and `args` of a stdio server with the tools `echo`, `pid`, `env`, `exit`, `hang` and `hung`. */
export const stdioServer = (...flags: string[]) => ({
  command: process.execPath,
  args: [fixture("stdio-server.mjs"), ...flags],
});

/** The same server as a launcher's child, which ignores end of input and SIGTERM. `pid` answers with the child's. */
export const launchedServer = (...flags: string[]) => ({
  command: process.execPath,
  args: [fixture("launcher.mjs"), ...flags],
});

/** A zombie that nobody has collected yet counts as gone. */
export const isRunning = (pid: number) => {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

export const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

/** A PNG of one pixel, in base 64. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** A tool as it is listed, and `run(args, { signal, progress, setTools, request, hung })`. `inputSchema` may be left out. */
export type TestTool = { name: string; run?: (args: any, call: any) => unknown; [field: string]: unknown };

export const defaultTools: TestTool[] = [
  {
    name: "echo",
    description: "Answers with its text.",
    inputSchema: { type: "object", properties: { text: { type: "string" } } },
    run: (args) => text(args.text ?? ""),
  },
  { name: "whoami", run: (_, { request }) => text({ authorization: request.headers.authorization, url: request.url }) },
  { name: "image", run: () => ({ content: [{ type: "image", data: PIXEL, mimeType: "image/png" }] }) },
  {
    name: "structured",
    outputSchema: { type: "object", properties: { answer: { type: "number" } }, required: ["answer"] },
    run: () => ({ ...text({ answer: 42 }), structuredContent: { answer: 42 } }),
  },
  { name: "fail", run: () => ({ ...text("It went wrong."), isError: true }) },
  {
    name: "hang",
    run: async (_, { signal, hung }) => {
      hung.started++;
      await once(signal, "abort");
      hung.cancelled++;
      return text("cancelled");
    },
  },
];

export interface SeenRequest {
  /** `POST`, `GET` or `DELETE`. */
  verb: string;
  /** The path and the query. */
  url: string;
  headers: Record<string, any>;
  /** Of the JSON-RPC message, if the request has one. */
  method?: string;
  params?: any;
  id?: number | string;
}

export interface ServerOptions {
  transport?: "streamable-http" | "sse";
  tools?: TestTool[];
  pageSize?: number;
  /** Each is listed without its `text` and `_meta`, and read with them. A `ui://` view is one of these. */
  resources?: { uri: string; name?: string; mimeType?: string; text: string; _meta?: object }[];
  prompts?: { name: string; description?: string; text: string }[];
  /** Streamable HTTP answers with plain JSON instead of a stream. */
  json?: boolean;
  /** Options of `https.createServer`. */
  tls?: object;
  /** Sees each request first. It takes the request over by returning something truthy. */
  intercept?: (request: SeenRequest, response: import("node:http").ServerResponse) => unknown;
}

/** A real MCP server on a free loopback port, until the test ends. It answers on every path. */
export const startMcpServer = async (options: ServerOptions = {}) => {
  const { transport = "streamable-http", resources, prompts } = options;
  let tools = options.tools ?? defaultTools;
  const sessions = new Map<string, { server: Server; wire: any }>();
  const requests: SeenRequest[] = [];
  const hung = { started: 0, cancelled: 0 };

  const setTools = async (next: TestTool[]) => {
    tools = next;
    await Promise.allSettled([...sessions.values()].map(({ server }) => server.sendToolListChanged()));
  };

  const newServer = () => {
    const capabilities = {
      tools: { listChanged: true },
      ...(resources && { resources: {} }),
      ...(prompts && { prompts: {} }),
    };
    const server = new Server({ name: "test-server", version: "1.0.0" }, { capabilities });
    const handle = (schema, handler) => server.setRequestHandler(schema, handler);
    const find = (list, key, value) => {
      const found = list.find((item) => item[key] === value);
      if (!found) throw new mcp.McpError(mcp.ErrorCode.InvalidParams, `Unknown ${key} ${value}`);
      return found;
    };
    handle(mcp.ListToolsRequestSchema, ({ params }) => {
      const start = Number(params?.cursor ?? 0);
      const end = start + (options.pageSize ?? tools.length);
      return {
        tools: tools.slice(start, end).map(({ run: _, ...tool }) => ({ inputSchema: { type: "object" }, ...tool })),
        ...(end < tools.length && { nextCursor: String(end) }),
      };
    });
    handle(mcp.CallToolRequestSchema, ({ params }, { signal, sendNotification, authInfo }) => {
      const { run = () => text(params.name) } = find(tools, "name", params.name);
      const progress = (step) =>
        sendNotification({
          method: "notifications/progress",
          params: { ...step, progressToken: params._meta?.progressToken },
        });
      return run(params.arguments ?? {}, { signal, progress, setTools, hung, request: authInfo });
    });
    if (resources) {
      handle(mcp.ListResourcesRequestSchema, () => ({
        resources: resources.map(({ uri, name = uri, mimeType }) => ({ uri, name, mimeType })),
      }));
      handle(mcp.ReadResourceRequestSchema, ({ params }) => {
        const { name: _, ...content } = find(resources, "uri", params.uri);
        return { contents: [content] };
      });
    }
    if (prompts) {
      handle(mcp.ListPromptsRequestSchema, () => ({ prompts: prompts.map(({ text: _, ...prompt }) => prompt) }));
      handle(mcp.GetPromptRequestSchema, ({ params }) => ({
        messages: [{ role: "user", content: { type: "text", text: find(prompts, "name", params.name).text } }],
      }));
    }
    return server;
  };

  const open = async (id: string, wire) => {
    const server = newServer();
    server.onclose = () => sessions.delete(id);
    sessions.set(id, { server, wire });
    await server.connect(wire);
    return wire;
  };

  const streamable = async (request, response, body) => {
    const id = body?.method === "initialize" ? randomUUID() : request.headers["mcp-session-id"];
    if (body?.method === "initialize")
      await open(
        id,
        new StreamableHTTPServerTransport({ sessionIdGenerator: () => id, enableJsonResponse: options.json }),
      );
    if (!sessions.has(id)) return response.writeHead(id ? 404 : 400).end();
    await sessions.get(id)?.wire.handleRequest(request, response, body);
  };

  const sse = async (request, response, body) => {
    if (request.method === "GET") {
      const wire = new SSEServerTransport(request.url, response);
      return open(wire.sessionId, wire);
    }
    const id = new URL(request.url, "http://localhost").searchParams.get("sessionId");
    if (!id || !sessions.has(id)) return response.writeHead(id ? 404 : 405).end();
    await sessions.get(id)?.wire.handlePostMessage(request, response, body);
  };

  const serve = async (request, response) => {
    const sent = await textOfStream(request).catch(() => "");
    const body = sent ? JSON.parse(sent) : undefined;
    const { url, headers } = request;
    const seen = { verb: request.method, url, headers, method: body?.method, params: body?.params, id: body?.id };
    requests.push(seen);
    // The SDK hands `auth` to a tool's handler, on both transports.
    request.auth = seen;
    if (await options.intercept?.(seen, response)) return;
    await (transport === "sse" ? sse : streamable)(request, response, body);
  };

  const http = options.tls ? createTlsServer(options.tls, serve) : createServer(serve);
  let sockets = 0;
  http.on("connection", (socket) => {
    sockets++;
    socket.on("close", () => sockets--);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const origin = `${options.tls ? "https" : "http"}://127.0.0.1:${(http.address() as AddressInfo).port}`;

  const expireSessions = () => Promise.all([...sessions.values()].map(({ server }) => server.close()));
  const stop = async () => {
    const closed = new Promise((resolve) => http.close(resolve));
    http.closeAllConnections();
    await Promise.all([closed, expireSessions()]);
  };
  onTestFinished(stop);

  return {
    transport,
    origin,
    url: `${origin}/mcp`,
    /** Every HTTP request so far, in order. */
    requests,
    /** The requests that carried this JSON-RPC method. */
    received: (method: string) => requests.filter((request) => request.method === method),
    /** How many calls of `hang` have started, and how many were cancelled. */
    hung,
    openSessions: () => sessions.size,
    openSockets: () => sockets,
    /** Replaces the tools, and tells every session. */
    setTools,
    /** Ends every session and its streams. A later request in one gets 404. */
    expireSessions,
    stop,
  };
};
