import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as Scope from "effect/Scope";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished, vi } from "vitest";
import { mcpClientsLayer } from "../../src/adapters/mcp/client/layer.js";
import { Environment } from "../../src/services/ports/environment.js";
import { McpClients } from "../../src/services/ports/mcp-clients.js";

export const CONNECT_MS = 30_000;
export const REQUEST_MS = 120_000;

export const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

export const remote = (server, more = {}) => ({
  transport: server.transport,
  url: server.url,
  headers: {},
  sslVerify: true,
  ...more,
});

export const local = (program, more = {}) => ({ transport: "stdio", args: [], env: {}, ...program, ...more });

/** The adapter on a test clock, in promises. A failure comes back as a value: the `McpError`. */
export const dial = (endpoint, { variables = process.env, ...options }: any = {}) => {
  const clients = Layer.provide(mcpClientsLayer, Layer.succeed(Environment, { variables } as any));
  const runtime = ManagedRuntime.make(Layer.merge(clients, TestContext.TestContext));
  const run = (effect): Promise<any> => runtime.runPromise(Effect.merge(effect));
  const scope = Effect.runSync(Scope.make());
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void));
  onTestFinished(() => close().then(() => runtime.dispose()));
  const heard = { changes: 0, losses: [] as any[], log: [] as string[] };
  const connected = run(
    Effect.flatMap(McpClients, ({ connect }) =>
      connect(endpoint, {
        serverName: "test",
        connectionTimeoutMs: CONNECT_MS,
        requestTimeoutMs: REQUEST_MS,
        apps: false,
        mayAct: () => true,
        onToolsChanged: () => heard.changes++,
        onLost: (why) => heard.losses.push(why),
        onLog: (line) => heard.log.push(line),
        ...options,
      }),
    ).pipe(Scope.extend(scope)),
  );
  return { connected, heard, close, run, runtime, pass: (ms) => run(TestClock.adjust(ms)) };
};

export const connect = async (endpoint, options = {}) => {
  const { connected, runtime, run, ...rest } = dial(endpoint, options);
  const client = await connected;
  if (client instanceof Error) throw client;
  const calling = (name, args = {}, onProgress?) =>
    client.request({ method: "tools/call", params: { name, arguments: args } }, onProgress);
  const call = (name, args?, onProgress?) => run(calling(name, args, onProgress));
  const say = async (name, args?) => {
    const reply = await call(name, args);
    if (reply instanceof Error) throw reply;
    return reply.content[0].text;
  };
  return {
    ...rest,
    call,
    say,
    json: async (name) => JSON.parse(await say(name)),
    list: () => run(client.list),
    request: (method, params = {}) => run(client.request({ method, params })),
    /** Starts a call, and gives the function that interrupts it. */
    begin: (name) => {
      const fiber = runtime.runFork(calling(name));
      return () => run(Fiber.interrupt(fiber));
    },
  };
};
