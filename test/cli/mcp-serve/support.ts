import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, inject, onTestFinished, vi } from "vitest";

export const TOKEN = "a-token-for-mcp-tests";

export const INITIALIZE = {
  jsonrpc: "2.0",
  id: "hello",
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } },
};

/** The official client. With `answer`, it can be asked questions. */
export const connect = async (transport: any, answer?: any): Promise<any> => {
  const client = new Client({ name: "test", version: "1" }, { capabilities: answer ? { elicitation: {} } : {} });
  if (answer) client.setRequestHandler(ElicitRequestSchema, answer);
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
};

export const overHttp = (url: string, headers = {}) =>
  new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { authorization: `Bearer ${TOKEN}`, ...headers } },
  });

/** Ways to reach the built CLI. `client` opens one more MCP session, and `log` is standard error so far. */
export const transports = {
  stdio: async ({ home }, args: string[] = [], env = {}) => {
    let log = "";
    const client = (answer?: any) => {
      const transport = new StdioClientTransport({
        command: process.execPath,
        args: [inject("cli"), "mcp", "serve", ...args],
        cwd: home,
        env: { HOME: home, ...env },
        stderr: "pipe",
      });
      transport.stderr?.on("data", (text) => {
        log += text;
      });
      return connect(transport, answer);
    };
    return { client, log: () => log };
  },
  http: async ({ start }, args: string[] = [], env = {}) => {
    const run = start(["mcp", "serve", "--http", "--port", "0", "--token", TOKEN, ...args], env);
    let log = "";
    run.child.stderr.on("data", (text) => {
      log += text;
    });
    const [, url] = await run.sees(/Serving MCP on (\S+\/mcp)/);
    return { ...run, url, client: (answer?: any) => connect(overHttp(url), answer), log: () => log };
  },
};

export const logs = (server: { log: () => string }, text: string) =>
  vi.waitFor(() => expect(server.log()).toContain(text), { timeout: 10_000 });

export const textOf = (result: any): string => result.content.map(({ text }) => text).join("\n");

export const codeOf = (result: any) => result.isError && result._meta["chela/error"].code;

/** A plugin with a tool for each thing that a tool can do. Every body tells standard error that it ran. */
export const lab = {
  source: `
export default (api) => {
  const text = (value) => ({ content: [{ type: "text", text: value }] });
  const tool = (name, execute, more) =>
    api.registerTool({ name, description: name, parameters: { type: "object" }, ...more,
      execute: (...args) => (console.error("ran " + name), execute(...args)) });
  const contexts = new Map();
  let release;
  api.on("before_tool_call", ({ toolName, params }, context) => {
    contexts.set(context.toolCallId, context);
    if (toolName === "deploy")
      return { requireApproval: { title: "Deploy", description: "Deploys to " + params.to, timeoutMs: params.ms,
        allowedDecisions: ["allow-once"], onResolution: (word) => console.error("resolved " + word) } };
  });
  tool("add", (_id, { a, b }) => ({ ...text("sum"), details: { sum: a + b } }), {
    label: "Add",
    parameters: { properties: { a: { type: "number" }, b: { type: "number" }, any: true }, required: ["a", "b"] },
    outputSchema: { type: "object", properties: { sum: { type: "number" } }, required: ["sum"] },
  });
  tool("picture", () => ({ content: [{ type: "image", data: "aGk=", mimeType: "image/png" }], details: { secret: 1 } }));
  tool("throws", () => { throw new Error("the disk is full"); });
  tool("deploy", () => text("deployed"));
  tool("noisy", () => { console.log("noise one"); process.stdout.write("noise two\\n"); return text("quiet"); });
  tool("whoami", (id) => text(JSON.stringify({ ...contexts.get(id), mode: api.registrationMode })));
  tool("slow", (_id, { ms }) => new Promise((done) => setTimeout(done, ms, text("late"))));
  tool("steps", (_id, _params, _signal, update) => new Promise((done) => {
    update(text("one"));
    update(text("two"));
    release = () => done(text("done"));
  }));
  tool("release", () => (release(), text("released")));
  tool("hangs", (_id, _params, signal) =>
    new Promise(() => signal.addEventListener("abort", () => console.error("aborted hangs"))));
};`,
};
