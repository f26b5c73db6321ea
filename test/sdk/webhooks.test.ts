import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import * as ingress from "../../src/adapters/plugin-sdk/webhook-ingress.js";
import * as guards from "../../src/adapters/plugin-sdk/webhook-request-guards.js";
import { clientOf, closeOf, rawRequest, signal } from "../http/support.js";
import { fc } from "../support/property.js";

/** A plugin's own listener. */
const listen = async (handle) => {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as any;
  const { send } = clientOf(`http://127.0.0.1:${port}`);
  const post = (body: string, headers = {}) =>
    send("POST", "/", headers, body).then((got) => `${got.status} ${got.body}`);
  return { port, send, post };
};

describe("paths", () => {
  it.each([
    [" a/B/ ", "/a/B", "/a/b"],
    ["", "/", "/"],
    ["/a//", "/a/", "/a"],
    ["/a/%2e%2e/b%252Fc", "/a/%2e%2e/b%252Fc", "/b/c"],
  ])("%j is normalized to %j, and has the key %j", (raw, path, key) =>
    expect([ingress.normalizeWebhookPath(raw), ingress.canonicalizeWebhookRouteKey(raw)]).toEqual([path, key]),
  );

  it("come from the path, else the URL, else the default", () => {
    const choices = [
      { webhookPath: "p/", webhookUrl: "https://h/u" },
      { webhookUrl: "https://h/u/?q" },
      {},
      { webhookUrl: "u" },
    ];
    expect(choices.map((given) => ingress.resolveWebhookPath({ ...given, defaultPath: "/d" }))).toEqual([
      "/p",
      "/u",
      "/d",
      null,
    ]);
  });
});

describe("a body", () => {
  const reading = (options = {}) =>
    listen(async (req, res) => {
      const read = await guards.readJsonWebhookBodyOrReject({ req, res, maxBytes: 10, ...options });
      if (read.ok) res.end(JSON.stringify(read.value));
    });

  it("is read as JSON up to its limit, whether or not its length is declared", async () => {
    const { post } = await reading();
    expect([await post("[1,2,3,45]"), await post(""), await post("{")]).toEqual([
      "200 [1,2,3,45]",
      "200 {}",
      "400 Bad Request",
    ]);
    for (const headers of [{}, { "transfer-encoding": "chunked" }])
      expect(await post("[1,2,3,456]", headers)).toBe("413 Payload too large");
  });

  it("that stops coming is answered with 408, and its connection is closed", async () => {
    const { port } = await reading({ timeoutMs: 5 });
    expect(await text(rawRequest(port, "POST / HTTP/1.1", "Content-Length: 5"))).toMatch(
      /^HTTP\/1.1 408.*Request body timeout$/s,
    );
  });

  it("whose sender hangs up is not waited for", async () => {
    const failed = signal();
    const { port } = await listen((req) => {
      guards.readJsonBodyWithLimit(req, { maxBytes: 10 }).then(failed.fire);
      socket.destroy();
    });
    const socket = rawRequest(port, "POST / HTTP/1.1", "Content-Length: 5");
    expect(await failed.fired).toMatchObject({ ok: false, code: "CONNECTION_CLOSED" });
  });

  it("that other code reads is still held to a limit", async () => {
    const { post } = await listen((req, res) => {
      const guard = guards.installRequestBodyLimitGuard(req, res, { maxBytes: 3 });
      req.on("end", () => guard.isTripped() || res.end("read"));
    });
    expect([await post("abc"), await post("abcd")]).toEqual(["200 read", '413 {"error":"Payload too large"}']);
  });
});

it("checks a request's method, rate, content type and the number in flight", async () => {
  const rateLimiter = ingress.createFixedWindowRateLimiter({ windowMs: 60_000, maxRequests: 4, maxTrackedKeys: 1 });
  const inFlightLimiter = guards.createWebhookInFlightLimiter({ maxInFlightPerKey: 1 });
  const rules = {
    allowMethods: ["POST"],
    requireJsonContentType: true,
    rateLimitKey: "k",
    inFlightKey: "k",
    inFlightLimitMessage: "Busy",
  };
  let release = () => {};
  const { send, post } = await listen((req, res) => {
    const begun = guards.beginWebhookRequestPipelineOrReject({ req, res, rateLimiter, inFlightLimiter, ...rules });
    if (!begun.ok) return;
    release = begun.release;
    res.end("in");
  });
  const postJson = () => post("{}", { "content-type": "application/ld+json; charset=utf-8" });
  expect(await send("GET", "/")).toMatchObject({ status: 405, headers: { allow: "POST" } });
  expect([await post("{}"), await postJson(), await postJson()]).toEqual([
    "415 Unsupported Media Type",
    "200 in",
    "429 Busy",
  ]);
  release();
  expect([await postJson(), await postJson()]).toEqual(["200 in", "429 Too Many Requests"]);
});

it("runs no request that follows a refused one on its connection", async () => {
  const ran: string[] = [];
  const turns: Promise<void>[] = [];
  const { port } = await listen((req, res) => {
    const refuse = () => {
      ran.push(req.url);
      return guards.sendHttpRequestRejection(req, res, 403, "No");
    };
    turns.push(guards.runHttpConnectionRequest(req, refuse, res));
  });
  await closeOf(rawRequest(port, "GET /1 HTTP/1.1\r\nHost: localhost\r\n\r\nGET /2 HTTP/1.1").resume());
  await Promise.all(turns);
  expect([turns.length, ran]).toEqual([2, ["/1"]]);
});

describe("counters", () => {
  it("let no key past its limit in a window, and keep no more keys than they may", () =>
    fc.assert(
      fc.property(fc.array(fc.constantFrom(..."abcd"), { size: "medium" }), (keys) => {
        const roomy = ingress.createFixedWindowRateLimiter({ windowMs: 10, maxRequests: 2, maxTrackedKeys: 4 });
        const small = ingress.createBoundedCounter({ maxTrackedKeys: 2 });
        keys.forEach((key, index) => {
          const earlier = keys.slice(0, index).filter((other) => other === key).length;
          expect(roomy.isRateLimited(key, 100)).toBe(earlier >= 2);
          small.increment(key);
          expect(small.size()).toBeLessThanOrEqual(2);
        });
        expect(roomy.isRateLimited("a", 110)).toBe(false);
      }),
    ));

  it("log the first anomaly, and then a sample", () => {
    const [tracker, log] = [ingress.createWebhookAnomalyTracker({ logEvery: 3 }), vi.fn()];
    for (const statusCode of [401, 200, 401, 429, 401]) tracker.record({ key: "k", statusCode, message: String, log });
    expect(log.mock.calls.flat()).toEqual(["1", "3"]);
  });

  it("lock out an address in any spelling, in one scope, and never loopback", () => {
    const limiter = ingress.createAuthRateLimiter({ maxAttempts: 1 });
    for (const ip of ["::ffff:203.0.113.1", "127.0.0.1"]) limiter.recordFailure(ip);
    const standings = [limiter.check("203.0.113.1"), limiter.check("203.0.113.1", "other"), limiter.check("127.0.0.1")];
    expect(standings.map(({ allowed }) => allowed)).toEqual([false, true, true]);
  });
});
