import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, it, vi } from "vitest";
import { WebSocket } from "ws";
import { DRAIN_MS } from "../../src/layers/bridge/activity.js";
import { Activity } from "../../src/services/host/activity.js";
import { configFile } from "../lifecycle/support.js";
import { inline, refusal } from "../support/host.js";
import {
  bearer,
  closeOf,
  firstChunk,
  rawRequest,
  route,
  serve,
  serveOnTestClock,
  signal,
  TOKEN,
  withRoutes,
} from "./support.js";

const serving = (...routes: object[]) => serve({ plugins: [withRoutes("web", ...routes)] });
const codesOf = async (host) => (await host.diagnostics()).map(({ pluginId, code }) => `${pluginId} ${code}`);

describe("a route", () => {
  it("gets Node's own request, with its URL and body untouched", async () => {
    const handler = async (request, response) =>
      void response.end(`${request.method} ${request.url} ${await text(request)}`);
    const { send } = await serving(route("/hook", { handler }));
    expect(await send("PUT", "/Hook/?a=%20", {}, "{ not json")).toMatchObject({
      body: "PUT /Hook/?a=%20 { not json",
      headers: { "x-content-type-options": "nosniff" },
    });
  });

  it("takes whole segments as a prefix, and passes a request on only by returning false", async () => {
    const { get } = await serving(
      route("/tree", { match: "prefix" }),
      route("/tree/deep", { match: "prefix" }),
      route("/tree/deep/shy", { handler: () => false }),
      route("/alone", { handler: async () => false }),
    );
    const answers = await Promise.all(["/tree/a/b", "/tree/deep/shy", "/treetop", "/alone"].map((path) => get(path)));
    expect(answers).toEqual(["200 /tree", "200 /tree/deep", "404 Not Found", "404 Not Found"]);
  });

  it("may answer after its handler has returned", async () => {
    const { get } = await serving(
      route("/late", { handler: (_request, response) => void setImmediate(() => response.end("late")) }),
    );
    expect(await get("/late")).toBe("200 late");
  });

  it("with gateway auth is reached in no spelling without the secret", async () => {
    const handler = vi.fn((_request, response) => void response.end("in"));
    const { get } = await serving(
      route("/admin/keys", { auth: "gateway", handler }),
      route("/open", { match: "prefix" }),
    );
    for (const path of [
      "/admin/keys",
      "/ADMIN/%6beys/",
      "//admin//keys",
      "/open/../admin/./keys",
      "/open/%252e%252e/admin%2fkeys",
    ]) {
      handler.mockClear();
      expect(await get(path)).toMatch(/^401/);
      expect(handler).not.toHaveBeenCalled();
      expect(await get(path, bearer(TOKEN))).toBe("200 in");
    }
    expect([await get("/open/a%20b"), await get("/open/%zz")]).toEqual(["200 /open", expect.stringMatching(/^401/)]);
  });

  it("cannot take the host's paths, or open a guarded one, and is told so", async () => {
    const { get, host } = await serving(route("/health"), route("/api/channels/x"));
    expect(await get("/health")).toContain("live");
    expect(await get("/api/channels/x")).toMatch(/^401/);
    expect(await codesOf(host)).toEqual(["web route_reserved", "web route_reserved"]);
  });

  const withCallbacks = (resolveGatewayAuthBypassPaths, ...paths: string[]) => {
    const config = { listAccountIds: () => [], resolveAccount: () => ({}) };
    const channel = { id: "chat", meta: { label: "Chat" }, capabilities: { chatTypes: ["direct"] }, config };
    const register = (api) => {
      api.registerChannel({ ...channel, gateway: { resolveGatewayAuthBypassPaths } });
      for (const path of paths) api.registerHttpRoute(route(path));
    };
    return inline("chat", register, { channels: ["chat"] });
  };

  it("under /api/channels is open only as its own channel's listed callback, spelt just so", async () => {
    const [own, unlisted, foreign, borrowed] = ["chat/slash", "chat/admin", "other/slash", "chat/theirs"].map(
      (path) => `/api/channels/${path}`,
    );
    const { get, host } = await serve({
      config: { channels: { chat: { callbacks: [own, foreign, borrowed, "/rpc"] } } },
      plugins: [
        withCallbacks(({ cfg }) => cfg.channels.chat.callbacks, own, unlisted, foreign),
        withRoutes("web", route(borrowed)),
      ],
    });
    expect(await get(`${own}?a=1`)).toBe(`200 ${own}`);
    for (const path of [unlisted, foreign, borrowed, `${own}/`, `${own}/../admin`, own.toUpperCase()])
      expect(await get(path), path).toMatch(/^401/);
    expect((await codesOf(host)).sort()).toEqual(["chat route_reserved", "chat route_reserved", "web route_reserved"]);
  });

  it("that is such a callback hands no request on to a catch-all handler", async () => {
    const path = "/api/channels/chat/slash";
    const passing = withCallbacks(() => [path]);
    const { register } = passing.entry;
    passing.entry.register = (api) => {
      register(api);
      api.registerHttpRoute(route(path, { handler: () => false }));
    };
    const catchAll = inline("web", (api) => api.registerHttpHandler(route("all").handler));
    const { get } = await serve({ plugins: [passing, catchAll] });
    expect(await get("/other")).toBe("200 all");
    expect(await get(path)).toMatch(/^404/);
  });

  it("is guarded again once the config no longer lists it, though its plugin is not reloaded", async () => {
    const path = "/api/channels/chat/slash";
    const file = configFile({ ui: { callbacks: [path] } });
    const plugins = [withCallbacks(({ cfg }) => cfg.ui?.callbacks, path)];
    const { get, host } = await serve({ config: file.path, plugins });
    expect(await get(path)).toBe(`200 ${path}`);
    file.write({});
    expect(await host.plugins.reload()).toMatchObject({ pluginIds: [] });
    expect(await get(path)).toMatch(/^401/);
  });

  it.each([() => JSON.parse("{"), () => "/api/channels/chat/slash"])(
    "stays guarded if that list is %s",
    async (list) => {
      const { get, host } = await serve({ plugins: [withCallbacks(list, "/api/channels/chat/slash")] });
      expect(await get("/api/channels/chat/slash")).toMatch(/^401/);
      expect(await codesOf(host)).toEqual(["chat route_reserved"]);
    },
  );

  it("is refused if it overlaps one with other auth, which stays guarded", async () => {
    const { get, host } = await serve({
      plugins: [withRoutes("a", route("/x", { match: "prefix", auth: "gateway" })), withRoutes("b", route("/X/open"))],
    });
    expect(await get("/x/open", bearer(TOKEN))).toBe("200 /x");
    expect(await host.diagnostics()).toMatchObject([{ pluginId: "b", level: "error" }]);
  });
});

describe("a clumsy handler", () => {
  it("that throws gives a plain 500, and only the log has the cause", async () => {
    const handler = async (_request, response) => {
      response.setHeader("content-encoding", "gzip");
      throw new Error("the cause");
    };
    const { send, host } = await serving(route("/boom", { handler }));
    const { status, body, headers } = await send("GET", "/boom");
    expect([status, body, headers["content-encoding"]]).toEqual([500, "Internal Server Error", undefined]);
    expect(JSON.stringify(host.logs)).toMatch(/web.*\/boom failed: the cause/);
  });

  it("that throws half-way has its answer cut, so that it does not look whole", async () => {
    const handler = async (_request, response) => {
      await new Promise((written) => response.write("half", written));
      throw new Error("the cause");
    };
    const { get } = await serving(route("/half", { handler }));
    expect((await refusal(get("/half"))).code).toBe("ECONNRESET");
  });

  it("that answers twice is logged, and the first answer stands", async () => {
    const { get, host } = await serving(
      route("/twice", { handler: (_request, response) => void response.end("one").end("two") }),
    );
    expect(await get("/twice")).toBe("200 one");
    expect(JSON.stringify(host.logs)).toContain("write after end");
  });
});

it("offers what no route takes to the handlers of registerHttpHandler, until one says that it took it", async () => {
  const legacy = inline("legacy", (api) => {
    api.registerHttpHandler(() => undefined);
    api.registerHttpHandler(async (request, response) => request.url !== "/other" && Boolean(response.end("legacy")));
  });
  const { get } = await serve({ plugins: [legacy, withRoutes("web", route("/new"))] });
  expect([await get("/old"), await get("/new"), await get("/other")]).toEqual([
    "200 legacy",
    "200 /new",
    "404 Not Found",
  ]);
  expect(await get("/Tools/Invoke")).toMatch(/^401/);
});

describe("an upgrade", () => {
  const UPGRADE = ["Connection: Upgrade", "Upgrade: echo"];
  const handleUpgrade = (_request, socket) => {
    socket.write("HTTP/1.1 101 Switching Protocols\r\n\r\n");
    socket.pipe(socket);
  };

  it("goes to the route's handler, after auth, and its socket ends with the host", async () => {
    const { port, host } = await serving(route("/live", { auth: "gateway", handleUpgrade }));
    expect(await firstChunk(rawRequest(port, "GET //LIVE HTTP/1.1", ...UPGRADE))).toMatch(/^HTTP\/1.1 401/);
    const socket = rawRequest(port, "GET /live HTTP/1.1", ...UPGRADE, `Authorization: Bearer ${TOKEN}`);
    expect(await firstChunk(socket)).toMatch(/^HTTP\/1.1 101/);
    socket.write("ping");
    expect(await firstChunk(socket)).toBe("ping");
    await Promise.all([host.close(), closeOf(socket)]);
  });

  it("whose handler throws is cut and logged", async () => {
    const { port, host } = await serving(
      route("/live", { handleUpgrade: () => Promise.reject(new Error("the cause")) }),
    );
    await closeOf(rawRequest(port, "GET /live HTTP/1.1", ...UPGRADE).resume());
    expect(JSON.stringify(host.logs)).toContain("/live failed: the cause");
  });

  it("at the root reaches the host's protocol, though a plugin guards every path", async () => {
    const { port } = await serving(route("/", { match: "prefix", auth: "gateway" }));
    const socket = new WebSocket(`ws://127.0.0.1:${port}`);
    expect(String((await once(socket, "message"))[0])).toContain("connect.challenge");
    socket.close();
  });

  it.each(["h2c", "h2, H2C", "TLS/1.2", "TLS/1.3, HTTP/1.1"])(
    "to %s is passed over, and the request is answered",
    async (upgrade) => {
      const { invoke } = await serve();
      const offer = { connection: "Upgrade, HTTP2-Settings", upgrade, "http2-settings": "" };
      const { json } = await invoke({ tool: "echo", args: { a: 1 } }, { ...bearer(TOKEN), ...offer });
      expect(json.result.details).toEqual({ a: 1 });
    },
  );
});

describe("admission", () => {
  const withSlowRoute = async () => {
    const began = signal();
    const plugins = [
      withRoutes("web", route("/slow", { handler: (_request, response) => began.fire(response) }), route("/quick")),
    ];
    return { ...(await serveOnTestClock({ plugins })), began: began.fired };
  };

  it("refuses requests while the host is suspended", async () => {
    const { run, send, get } = await withSlowRoute();
    const activity = await run(Activity);
    activity.setSuspended(true);
    expect(await send("GET", "/quick")).toMatchObject({
      status: 503,
      headers: { "retry-after": "1" },
      json: { error: { code: "gateway_unavailable" } },
    });
    activity.setSuspended(false);
    expect(await get("/quick")).toBe("200 /quick");
  });

  it("counts a request until its client hangs up", async () => {
    const { run, port, began } = await withSlowRoute();
    const { census } = await run(Activity);
    const socket = rawRequest(port, "GET /slow HTTP/1.1");
    const response = await began;
    expect(census().request).toBe(1);
    socket.destroy();
    await vi.waitFor(() => expect([response.closed, census().request]).toEqual([true, 0]));
  });

  it("lets a request under way end while the host closes, and refuses new ones", async () => {
    const { get, began, stop } = await withSlowRoute();
    const answer = get("/slow");
    const response = await began;
    const closed = stop();
    await vi.waitFor(async () => expect(await get("/quick")).toMatch(/^503/));
    response.end("done");
    expect(await answer).toBe("200 done");
    await closed;
  });

  it("answers 503 for a request that outlasts the drain", async () => {
    const { get, began, stop, pass } = await withSlowRoute();
    const answer = get("/slow");
    await began;
    const closed = stop();
    await vi.waitFor(async () => expect(await get("/quick")).toMatch(/^503/));
    await pass(DRAIN_MS);
    expect(await answer).toMatch(/^503/);
    await closed;
  });

  it.each(["stop", "close"])("ends an event stream in good order at a %s, without waiting for it", async (way) => {
    const began = signal();
    const handler = (_request, response) => {
      response.writeHead(200, { "Content-Type": "text/event-stream" }).write("data: 1\n\n", began.fire);
    };
    const gateway = await serveOnTestClock({ plugins: [withRoutes("web", route("/events", { handler }))] });
    const answer = gateway.get("/events");
    await began.fired;
    await gateway[way]();
    expect(await answer).toBe("200 data: 1\n\n");
  });

  it("refuses tool calls while the host closes, on a gateway that an application opened", async () => {
    const began = signal();
    const { host, get, invoke } = await serving(
      route("/slow", { handler: (_request, response) => began.fire(response) }),
    );
    const answer = get("/slow");
    const response = await began.fired;
    const closed = host.close();
    expect((await invoke({ tool: "echo" })).status).toBe(503);
    response.end();
    await Promise.all([answer, closed]);
  });
});
