import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished } from "vitest";
import { serveGateway } from "../../src/adapters/http/gateway.js";
import { gatewayHost } from "../../src/adapters/presets/cli.js";
import { Lifecycle } from "../../src/services/host/lifecycle.js";
import { echoTool, hostOptions, inline, startHost } from "../support/host.js";

export const TOKEN = "the-gateway-token";

/** A client on `node:http`, since `fetch` will not send some of the headers that are tried. */
export const clientOf = (url: string) => {
  /** Starts a request. The test writes its body. */
  const open = (method: string, path: string, headers = {}) => {
    const outgoing = request(url, { path, method, headers, agent: false });
    const answer = once(outgoing, "response").then(async ([incoming]) => {
      const body = await text(incoming);
      const json = body && incoming.headers["content-type"]?.includes("json") ? JSON.parse(body) : undefined;
      return { status: incoming.statusCode, headers: incoming.headers, body, json };
    });
    return { outgoing, answer };
  };
  const send = (method: string, path: string, headers = {}, body?: string | Buffer) => {
    const { outgoing, answer } = open(method, path, headers);
    outgoing.end(body);
    return answer;
  };
  const invoke = (body: unknown, headers: object = bearer(TOKEN)) =>
    send("POST", "/tools/invoke", headers, Buffer.from(typeof body === "string" ? body : JSON.stringify(body)));
  /** The status and the body, as one line. */
  const get = (path: string, headers = {}) =>
    send("GET", path, headers).then(({ status, body }) => `${status} ${body}`);
  return { open, send, get, invoke };
};

export const bearer = (secret: string) => ({ authorization: `Bearer ${secret}` });

/** A host with an `echo` tool, on a free loopback port. */
export const serve = async (options: any = {}, gateway: any = { token: TOKEN }) => {
  const host = await startHost({ ...options, tools: [echoTool("echo"), ...(options.tools ?? [])] });
  const { url, port } = await host.listen({ port: 0, ...gateway });
  return { host, url, port, ...clientOf(url) };
};

/** A gateway on a test clock, with the host's services in reach. No deadline passes unless the test moves the clock. */
export const serveOnTestClock = async (given: any = {}, whileStarting: Effect.Effect<unknown> = Effect.void) => {
  const { logs, options } = hostOptions(given);
  let address: any;
  const listening = Effect.map(serveGateway({ port: 0, token: TOKEN }), (gateway) => {
    address = gateway;
  });
  const runtime = ManagedRuntime.make(
    Layer.scopedDiscard(Effect.zip(listening, whileStarting, { concurrent: true })).pipe(
      Layer.provideMerge(gatewayHost(options)),
      Layer.provideMerge(TestContext.TestContext),
    ),
  );
  const run = (effect: any): Promise<any> => runtime.runPromise(effect);
  const clock = await run(TestClock.testClock());
  const pass = (ms: number) => Effect.runPromise(clock.adjust(ms));
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= runtime.dispose();
    return closing;
  };
  /** As a signal does: the host drains while the port is still open. */
  const stop = () => run(Effect.flatMap(Lifecycle, ({ beginStop }) => beginStop())).then(close);
  onTestFinished(close);
  return { ...address, ...clientOf(address.url), logs, stateDir: options.stateDir, run, pass, close, stop };
};

/** A route that answers with its name. */
export const route = (path: string, members: any = {}) => ({
  path,
  auth: "plugin",
  handler: (_request, response) => void response.end(members.name ?? path),
  ...members,
});

export const withRoutes = (id: string, ...routes: object[]) =>
  inline(id, (api) => {
    for (const each of routes) api.registerHttpRoute(each);
  });

/** A promise, and the way to fulfil it. */
export const signal = <T = any>() => {
  let fire!: (value?: T) => void;
  const fired = new Promise<T>((resolve) => {
    fire = resolve as typeof fire;
  });
  return { fire, fired };
};

/** A connection on which `lines` have been sent, as a request's head. */
export const rawRequest = (port: number, ...lines: string[]) => {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  socket.write([...lines, "Host: localhost", "", ""].join("\r\n"));
  return socket;
};

export const firstChunk = async (socket) => String((await once(socket, "data"))[0]);

/** Unlike `once`, it does not reject if the connection is reset. */
export const closeOf = (stream) =>
  new Promise((resolve) => (stream.closed ? resolve(0) : stream.once("close", resolve)));

/** A tool that runs until the test finishes it. `began` gives its abort signal. */
export const slowTool = () => {
  let begin;
  let finish;
  const began = new Promise<AbortSignal>((resolve) => {
    begin = resolve;
  });
  const result = new Promise((resolve) => {
    finish = resolve;
  });
  const execute = (_id, _params, signal) => {
    begin(signal);
    return result;
  };
  return { tool: echoTool("slow", { execute }), began, finish };
};

export const aborted = async (signal: AbortSignal) => {
  if (!signal.aborted) await once(signal, "abort");
  return signal.aborted;
};
