import { once } from "node:events";
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { serveGateway } from "../../src/adapters/http/gateway.js";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { Activity } from "../../src/services/host/activity.js";
import { TOKEN } from "../http/support.js";
import { hostOptions, inline } from "../support/host.js";

export { TOKEN };

/** The real host and gateway, on a free loopback port. Its clock stands still until `pass` moves it. */
export const gateway = async (given: any = {}, listen: any = { token: TOKEN }) => {
  const { logs, options } = hostOptions(given);
  const [outer, scope] = [Effect.runSync(Scope.make()), Effect.runSync(Scope.make())];
  const runtime = await Effect.runPromise(Scope.extend(Layer.toRuntime(TestContext.TestContext), outer));
  const run = (effect: Effect.Effect<any, any, any>) => Effect.runPromise(Effect.provide(effect, runtime) as any);
  const services: any = await run(Layer.buildWithScope(nodeHost(options), scope));
  const activity = Context.get(services, Activity as any) as Activity["Type"];
  const pass = (ms: number) => run(TestClock.adjust(ms));
  const close = () => run(Scope.close(scope, Exit.void));
  onTestFinished(async () => {
    // A test may leave calls behind, whose drain ends only as time passes.
    const hurry = setInterval(() => pass(60_000), 20);
    await close().finally(() => clearInterval(hurry));
    await Effect.runPromise(Scope.close(outer, Exit.void));
  });
  const { url, port }: any = await run(
    serveGateway({ port: 0, ...listen }).pipe(Scope.extend(scope), Effect.provide(services)),
  );
  const now = () => run(Clock.currentTimeMillis) as Promise<number>;
  return { url, port, ws: url.replace("http", "ws"), logs, services, activity, run, pass, now, close };
};

/** A plugin `lab` with these methods. Each is a handler, or a handler and its options. */
export const lab = (methods: Record<string, any>) =>
  inline("lab", (api) => {
    for (const [name, method] of Object.entries(methods)) api.registerGatewayMethod(name, ...[method].flat());
  });

/** A promise, with the way to resolve it. */
export const signal = <A = any>() => {
  let resolve!: (value?: A) => void;
  const promise = new Promise<A>((done) => {
    resolve = done as never;
  });
  return Object.assign(promise, { resolve });
};

/** A raw socket. `next` takes the oldest frame that matches, and waits for one if there is none. */
export const dial = async (url: string, options = {}, protocols: string[] = []) => {
  const socket = new WebSocket(url, protocols, options);
  onTestFinished(() => socket.terminate());
  const frames: any[] = [];
  socket.on("message", (data) => frames.push(JSON.parse(String(data))));
  const closed = signal<{ code: number; reason: string }>();
  socket.on("close", (code, reason) => closed.resolve({ code, reason: String(reason) }));
  await once(socket, "open");
  socket.on("error", () => {});

  const next = (matches: (frame: any) => boolean = () => true) =>
    new Promise<any>((resolve, reject) => {
      const look = () => {
        const index = frames.findIndex(matches);
        if (index >= 0) resolve(frames.splice(index, 1)[0]);
        else socket.once("message", look);
      };
      look();
      closed.then((how) => reject(new Error(`The socket closed first: ${JSON.stringify(how)}`)));
    });
  let serial = 0;
  const send = (frame: unknown) => socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
  const call = (method: string, params?: unknown) => {
    const id = `r${++serial}`;
    send({ type: "req", id, method, params });
    return next((frame) => frame.id === id);
  };
  const event = (name: string) => next((frame) => frame.event === name);
  return { socket, frames, closed, next, send, call, event };
};

export const connectParams = (more = {}) => ({
  minProtocol: 4,
  maxProtocol: 4,
  role: "operator",
  scopes: ["operator.admin"],
  auth: { token: TOKEN },
  client: { id: "gateway-client", mode: "backend", version: "0", platform: "linux" },
  ...more,
});

/** A socket that has sent `connect`. `hello` is the response, whichever way it went. */
export const connect = async ({ ws }, params = {}, options = {}) => {
  const client = await dial(ws, options);
  await client.event("connect.challenge");
  return { ...client, hello: await client.call("connect", connectParams(params)) };
};
