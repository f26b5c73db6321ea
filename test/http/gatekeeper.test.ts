import { describe, expect, it } from "vitest";
import { isTrustedProxy, resolveRequestClientIp } from "../../src/adapters/plugin-sdk/lib/network/client-address.js";
import { echoTool } from "../support/host.js";
import { fc } from "../support/property.js";
import { bearer, firstChunk, rawRequest, route, serveOnTestClock, TOKEN, withRoutes } from "./support.js";

const start = async (gateway: object) => {
  const plugins = [withRoutes("web", route("/guarded", { auth: "gateway" }), route("/open"))];
  const served = await serveOnTestClock({ config: { gateway }, plugins, tools: [echoTool("echo")] });
  const statusOf = async (secret: string, headers = {}) =>
    (await served.send("GET", "/guarded", { ...bearer(secret), ...headers })).status;
  return { ...served, statusOf };
};
const from = (addresses: string) => ({ "x-forwarded-for": addresses });

describe("failed sign-ins", () => {
  const rateLimit = { maxAttempts: 2, windowMs: 1_000, lockoutMs: 60_000, exemptLoopback: false };

  it("count across entrances, and lock out even the right secret until the time has passed", async () => {
    const { statusOf, invoke, send, get, pass, logs } = await start({ auth: { rateLimit } });
    expect([await statusOf("guess"), (await send("POST", "/rpc", bearer("guess"))).status]).toEqual([401, 401]);
    expect(await invoke({ tool: "echo" })).toMatchObject({
      status: 429,
      headers: { "retry-after": "60" },
      json: { error: { type: "rate_limited" } },
    });
    expect(await get("/open")).toBe("200 /open");
    expect(JSON.stringify(logs)).toContain("127.0.0.1 is locked out for 60 s");
    await pass(60_000);
    expect(await statusOf(TOKEN)).toBe(200);
  });

  it("do not count a missing secret, and are forgotten with time or a success", async () => {
    const { statusOf, get, pass } = await start({ auth: { rateLimit } });
    await Promise.all([get("/guarded"), get("/guarded"), statusOf("guess")]);
    await pass(1_000);
    for (let round = 0; round < 2; round++)
      expect([await statusOf("guess"), await statusOf(TOKEN)]).toEqual([401, 200]);
  });

  it("by default lock out a remote client or a local page after ten, and never a local program", async () => {
    const { statusOf } = await start({ trustedProxies: ["127.0.0.1"] });
    const callers = [from("203.0.113.1"), { origin: "https://site.example" }, {}];
    for (const headers of callers)
      for (let count = 0; count < 10; count++) expect(await statusOf("guess", headers)).toBe(401);
    const after = await Promise.all([...callers, from("203.0.113.2")].map((headers) => statusOf(TOKEN, headers)));
    expect(after).toEqual([429, 429, 200, 200]);
  });
});

describe("a proxy", () => {
  it("that is not listed reaches only what needs no gateway auth, and the log says what to set", async () => {
    const { send, get, logs } = await start({ trustedProxies: ["proxy.example"] });
    for (const headers of [from("203.0.113.1"), { forwarded: "for=203.0.113.1" }, { "x-real-ip": "203.0.113.1" }]) {
      const { status, json } = await send("GET", "/guarded", { ...bearer(TOKEN), ...headers });
      expect([status, json.error.type]).toEqual([403, "proxy_attribution_required"]);
      expect(await get("/open", headers)).toBe("200 /open");
    }
    expect(logs.map(({ message }) => message)).toEqual([
      expect.stringContaining('"proxy.example" is no IP address'),
      expect.stringContaining("List the proxy in gateway.trustedProxies"),
    ]);
  });

  it("that is listed must name a client, by X-Real-IP only where that is allowed", async () => {
    const realIp = { "x-real-ip": "203.0.113.1" };
    const strict = await start({ trustedProxies: ["127.0.0.0/8"] });
    const lenient = await start({ trustedProxies: ["127.0.0.0/8"], allowRealIpFallback: true });
    expect([await strict.statusOf(TOKEN, realIp), await lenient.statusOf(TOKEN, realIp)]).toEqual([403, 200]);
  });

  it("does not make its clients local, so a probe tells them only yes or no", async () => {
    const { send } = await start({ trustedProxies: ["127.0.0.1"] });
    expect((await send("GET", "/ready", from("203.0.113.1"))).json).toEqual({ ready: true });
    expect((await send("GET", "/ready", { ...from("203.0.113.1"), ...bearer(TOKEN) })).json.failing).toEqual([]);
  });

  it("gives the client's address, whatever the client puts in the header", () => {
    const proxies = ["10.0.0.0/8"];
    const clients = fc.ipV4().filter((address) => !isTrustedProxy(address, [...proxies, "127.0.0.0/8"]));
    const addressOf = (remoteAddress, chain) =>
      resolveRequestClientIp({ headers: from(chain), socket: { remoteAddress } }, proxies);
    fc.assert(
      fc.property(clients, fc.oneof(fc.ipV4(), fc.ipV6(), fc.string()), (client, claimed) => {
        expect(addressOf("::ffff:10.0.0.1", `${claimed}, ${client}, 10.0.0.2`)).toBe(client);
        expect(addressOf(client, claimed)).toBe(client);
      }),
    );
  });
});

it.each([
  ["http://localhost:3000", 101],
  ["https://App.example", 101],
  ["https://app.example:8443", 403],
  ["https://site.example", 403],
  ["http://localhost.site.example", 403],
  ["null", 403],
])("answers a socket from a page at %s with %i", async (origin, status) => {
  const { port } = await start({ controlUi: { allowedOrigins: ["https://app.example"] } });
  const handshake = [
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    `Sec-WebSocket-Key: ${"A".repeat(22)}==`,
  ];
  const socket = rawRequest(port, "GET / HTTP/1.1", ...handshake, `Origin: ${origin}`);
  expect(await firstChunk(socket)).toContain(`HTTP/1.1 ${status}`);
  socket.destroy();
});
