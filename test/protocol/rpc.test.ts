import { join } from "node:path";
import * as FetchHttpClient from "@effect/platform/FetchHttpClient";
import * as HttpClient from "@effect/platform/HttpClient";
import * as HttpClientRequest from "@effect/platform/HttpClientRequest";
import * as Socket from "@effect/platform/Socket";
import * as RpcClient from "@effect/rpc/RpcClient";
import * as RpcSerialization from "@effect/rpc/RpcSerialization";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Stream from "effect/Stream";
import { build } from "esbuild";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { PING_MS } from "../../src/adapters/rpc/client/socket.js";
import { createClient, makeClient, OperationError, Operations } from "../../src/adapters/rpc/public.js";
import { aborted, bearer } from "../http/support.js";
import { echoTool, refusal } from "../support/host.js";
import { gateway, lab, signal, TOKEN } from "./support.js";

const serve = async (listen?) => {
  const began = signal<AbortSignal>();
  const methods = {
    "lab.echo": ({ params }) => params,
    "lab.nothing": ({ respond }) => respond(true),
    "lab.refuses": ({ respond }) => respond(false, undefined, { code: "LAB_FULL", message: "no room" }),
    "lab.slow": (options) => new Promise(() => began.resolve(options.signal)),
    "lab.emit": ({ params, context }) => {
      for (let n = 0; n < params.count; n++) context.broadcast("plugin.lab.ping", n);
      return true;
    },
  };
  return { ...(await gateway({ plugins: [lab(methods)], tools: [echoTool("echo")] }, listen)), began };
};

const clientFor = async (url: string, options = {}) => {
  const client = await createClient({ url, token: TOKEN, ...options });
  onTestFinished(() => client.close());
  return client;
};

describe.each(["url", "ws"] as const)("the clients, at the gateway's %s", (address) => {
  it("call the host's methods and plugins'", async () => {
    const { call } = await clientFor((await serve())[address]);
    expect(await call("tools.invoke", { name: "echo", args: { a: "é" } })).toMatchObject({
      output: { details: { a: "é" } },
    });
    expect(await Promise.all([1, 2, 3].map((n) => call("lab.echo", { n })))).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
    expect(await call("lab.nothing")).toBeUndefined();
  });

  it("decode each operation's answer, and its error, for Effect", async () => {
    const url = (await serve())[address];
    await Effect.gen(function* () {
      const client = yield* makeClient({ url, token: TOKEN });
      expect((yield* client.health({})).plugins.loaded).toEqual(["lab"]);
      expect((yield* client.status({})).pid).toBe(process.pid);
      expect((yield* client.tools.catalog({})).groups).toHaveLength(1);
      expect((yield* client.tools.effective({ sessionKey: "main" })).agentId).toBe("main");
      expect((yield* client.tools.invoke({ name: "nope" })).ok).toBe(false);
      expect((yield* client.plugins.list({})).plugins).toMatchObject([{ id: "lab" }]);
      expect((yield* client.plugins.inspect({ pluginId: "lab" })).gatewayMethods).toContain("lab.echo");
      expect((yield* Effect.flip(client.tools.invoke({ nam: "echo" } as never))).code).toBe("request_invalid");
    }).pipe(Effect.scoped, Effect.runPromise);
  });

  it("reject with one kind of error, whatever went wrong", async () => {
    const server = await serve();
    const url = server[address];
    const { call } = await clientFor(url);
    const cycle: any = {};
    cycle.cycle = cycle;
    const failure = async (attempt) => {
      const error = await refusal(attempt);
      expect(error).toBeInstanceOf(OperationError);
      return error;
    };
    expect(await failure(call("lab.refuses"))).toMatchObject({
      code: "method_refused",
      status: "LAB_FULL",
      message: "no room",
    });
    expect((await failure(call("nope"))).code).toBe("method_not_found");
    expect((await failure(call("lab.echo", cycle))).code).toBe("request_invalid");
    expect((await failure((await clientFor(url, { scopes: ["operator.read"] })).call("lab.echo"))).code).toBe(
      "scope_missing",
    );
    for (const token of ["wrong", undefined])
      expect((await failure((await clientFor(url, { token })).call("health"))).code).toBe("sign_in_refused");
    expect((await failure(createClient({ url: "localhost:1" }))).code).toBe("request_invalid");
    await server.close();
    expect((await failure(call("health"))).code).toBe("gateway_unreachable");
  });

  it("sign in with any text as the password", async () => {
    const password = "pässwörd, 密码";
    const { call } = await clientFor((await serve({ password }))[address], { token: undefined, password });
    expect((await call("health")).ok).toBe(true);
  });

  it("abort the handler when a call is aborted", async () => {
    const server = await serve();
    const stop = new AbortController();
    const slow = refusal((await clientFor(server[address])).call("lab.slow", {}, { signal: stop.signal }));
    const handlers = await server.began;
    stop.abort("enough");
    expect([await slow, await aborted(handlers)]).toEqual(["enough", true]);
  });

  it("reject the calls under way, and later ones, once closed", async () => {
    const server = await serve();
    const { call, close } = await clientFor(server[address]);
    const slow = refusal(call("lab.slow"));
    await server.began;
    await close();
    expect([(await slow).code, (await refusal(call("health"))).code]).toEqual(["client_closed", "client_closed"]);
  });

  it("connect again to a gateway that has come back", async () => {
    const first = await serve();
    const { call } = await clientFor(first[address]);
    await call("health");
    await first.close();
    await refusal(call("health"));
    await serve({ token: TOKEN, port: first.port });
    expect((await call("health")).ok).toBe(true);
  });
});

describe("events", () => {
  const subscribed = async (client) => {
    const events = client.events()[Symbol.asyncIterator]();
    expect((await events.next()).value.event).toBe("subscribed");
    return events;
  };

  it("come in order, do not hold up calls, and end with shutdown and an error", async () => {
    const server = await serve();
    const client = await clientFor(server.ws);
    const events = await subscribed(client);
    await client.call("lab.emit", { count: 200 });
    await client.call("health");
    for (let n = 0; n < 200; n++) expect((await events.next()).value).toEqual({ event: "plugin.lab.ping", payload: n });
    await client.call("health");
    await server.close();
    expect((await events.next()).value.event).toBe("shutdown");
    expect((await refusal(events.next())).code).toBe("gateway_unreachable");
  });

  it("end quietly when the client is closed", async () => {
    const client = await clientFor((await serve()).ws);
    const waiting = (await subscribed(client)).next();
    await client.close();
    expect((await waiting).done).toBe(true);
  });

  it("need a socket", async () => {
    const client = await clientFor((await serve()).url);
    expect((await refusal(client.events()[Symbol.asyncIterator]().next())).message).toContain("need a WebSocket");
  });
});

it("holds no timer while it has nothing open, so that a script ends without closing it", async () => {
  const { url } = await serve();
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  try {
    await clientFor(url);
    expect(vi.getTimerCount()).toBe(0);
  } finally {
    vi.useRealTimers();
  }
});

it("gives up on a socket that has gone silent", async () => {
  const server = await serve();
  const { call } = await clientFor(server.ws);
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  try {
    const slow = refusal(call("lab.slow"));
    await server.began;
    // No answer can come between the pings, since they all fall in one turn.
    vi.advanceTimersByTime(3 * PING_MS);
    expect((await slow).message).toContain("does not answer");
  } finally {
    vi.useRealTimers();
  }
});

describe("the protocols that come with @effect/rpc", () => {
  const using = (protocol, use) =>
    Effect.flatMap(RpcClient.make(Operations), use).pipe(
      Effect.scoped,
      Effect.provide(protocol),
      Effect.runPromise as any,
    );

  it.each([
    ["JSON", RpcSerialization.layerJson],
    ["NDJSON", RpcSerialization.layerNdjson],
  ])("work over HTTP, with %s", async (_name, serialization) => {
    const protocol = RpcClient.layerProtocolHttp({
      url: `${(await serve()).url}/rpc`,
      transformClient: HttpClient.mapRequest(HttpClientRequest.bearerToken(TOKEN)),
    }).pipe(Layer.provide([FetchHttpClient.layer, serialization]));
    expect(await using(protocol, (client) => client.health({}))).toMatchObject({ ok: true });
  });

  it("work over a socket", async () => {
    const withHeader = (url: string): any => new WebSocket(url, { headers: bearer(TOKEN) });
    const protocol = RpcClient.layerProtocolSocket().pipe(
      Layer.provide([Socket.layerWebSocket(`${(await serve()).ws}/rpc`), RpcSerialization.layerJson]),
      Layer.provide(Layer.succeed(Socket.WebSocketConstructor, withHeader)),
    );
    const first = await using(protocol, (client) => Effect.flatten(Stream.runHead(client.events({})) as any));
    expect(first).toMatchObject({ event: "subscribed" });
  });
});

it("answers a POST that is no request with 400", async () => {
  const { url } = await serve();
  for (const body of ["{", "null", '{"_tag":"Ping"}', '{"_tag":"Request","id":1,"tag":"health"}'])
    expect((await fetch(`${url}/rpc`, { method: "POST", headers: bearer(TOKEN), body })).status).toBe(400);
});

it("bundles for a browser, with nothing of Node or of the host", async () => {
  const entryPoints = [join(import.meta.dirname, "../../src/adapters/rpc/public.ts")];
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    format: "esm",
    platform: "browser",
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((file) => /^src\/(layers|services)\//.test(file))).toEqual([]);
});
