import { request } from "node:http";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { MAX_BODY_BYTES } from "../../../src/adapters/http/json-body.js";
import { serveHttp } from "../../../src/adapters/mcp/server/http.js";
import { MAX_SESSIONS, SESSION_IDLE_MS } from "../../../src/adapters/mcp/server/limits.js";
import { toolServerHost } from "../../../src/adapters/presets/tool-server-host.js";
import { INITIALIZE, TOKEN } from "../../cli/mcp-serve/support.js";
import { echoTool, hostOptions } from "../../support/host.js";

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };

const serve = async (given = {}, access: any = { token: TOKEN }) => {
  let url = "";
  const listening = Effect.map(serveHttp({ port: 0, ...access }, {}), (address) => {
    url = address.url;
  });
  const runtime = ManagedRuntime.make(
    Layer.scopedDiscard(listening).pipe(
      Layer.provideMerge(toolServerHost(hostOptions(given).options, [])),
      Layer.provideMerge(TestContext.TestContext),
    ),
  );
  const clock = await runtime.runPromise(TestClock.testClock() as any as Effect.Effect<TestClock.TestClock>);
  onTestFinished(() => runtime.dispose());

  /** Resolves with the answer's head. */
  const open = (method: string, body: unknown, headers = {}) =>
    new Promise<any>((resolve, reject) => {
      const usual = { accept: "application/json, text/event-stream", "content-type": "application/json" };
      request(url, { method, headers: { ...usual, authorization: `Bearer ${TOKEN}`, ...headers } }, resolve)
        .on("error", reject)
        .end(typeof body === "string" ? body : JSON.stringify(body));
    });
  const send = async (body: unknown, headers = {}, method = "POST") => {
    const response = await open(method, body, headers);
    await response.toArray();
    return response;
  };
  const status = async (...args: Parameters<typeof send>) => (await send(...args)).statusCode;
  const begin = async () => ({ "mcp-session-id": (await send(INITIALIZE)).headers["mcp-session-id"] });
  const pass = (ms: number) => Effect.runPromise(clock.adjust(ms));
  return { open, status, begin, pass, listen: (session) => open("GET", undefined, session) };
};

describe("access", () => {
  it("asks every request for the secret, and locks out a client that keeps guessing", async () => {
    const rateLimit = { maxAttempts: 2, exemptLoopback: false };
    const { status, begin } = await serve({ config: { gateway: { auth: { rateLimit } } } });
    const session = await begin();
    expect(await status(PING, session)).toBe(200);
    expect(await status(PING, { ...session, authorization: "" })).toBe(401);
    expect(await status(undefined, { ...session, authorization: "Bearer wrong" }, "DELETE")).toBe(401);
    expect(await status(undefined, { ...session, authorization: "Bearer wrong" }, "GET")).toBe(401);
    expect(await status(PING, session)).toBe(429);
  });

  it("refuses a foreign page even with the secret, and a foreign Host when there is no secret", async () => {
    const config = { gateway: { controlUi: { allowedOrigins: ["https://app.example"] } } };
    const guarded = await serve({ config });
    expect(await guarded.status(INITIALIZE, { origin: "https://other.example" })).toBe(403);
    expect(await guarded.status(INITIALIZE, { origin: "https://app.example" })).toBe(200);
    const open = await serve({}, { auth: "none" });
    expect(await open.status(INITIALIZE, { authorization: "" })).toBe(200);
    expect(await open.status(INITIALIZE, { host: "other.example" })).toBe(401);
  });

  it("refuses what is too large, not JSON or outside a session", async () => {
    const { status } = await serve();
    expect(await status(" ".repeat(MAX_BODY_BYTES + 1))).toBe(413);
    expect(await status("{")).toBe(400);
    expect(await status(PING)).toBe(400);
    expect(await status(PING, { "mcp-session-id": "unknown" })).toBe(404);
    expect(await status(PING, {}, "PUT")).toBe(405);
  });
});

describe("a session", () => {
  it("expires when idle, which it is not while it has a stream open", async () => {
    const { status, begin, pass, listen } = await serve();
    const [idle, used, listening] = [await begin(), await begin(), await begin()];
    await listen(listening);
    await pass(SESSION_IDLE_MS - 60_000);
    expect(await status(PING, used)).toBe(200);
    await pass(120_000);
    expect(await Promise.all([idle, used, listening].map((one) => status(PING, one)))).toEqual([404, 200, 200]);
  });

  it("ends on DELETE, which aborts its calls", async () => {
    let signal: AbortSignal | undefined;
    const execute = (_id, _params, given) =>
      new Promise(() => {
        signal = given;
      });
    const { status, begin, open } = await serve({ tools: [echoTool("hangs", { execute })] });
    const session = await begin();
    await open("POST", { ...PING, method: "tools/call", params: { name: "hangs" } }, session);
    await vi.waitFor(() => expect(signal?.aborted).toBe(false));
    expect(await status(undefined, session, "DELETE")).toBe(200);
    await vi.waitFor(() => expect(signal?.aborted).toBe(true));
    expect(await status(PING, session)).toBe(404);
  });

  it("takes the place of the one that is idle the longest, and is refused when none is idle", async () => {
    const { status, begin, pass, listen } = await serve();
    const [newer, older] = [await begin(), await begin()];
    await pass(1_000);
    await status(PING, newer);
    // One that never began takes no place.
    expect(await status(INITIALIZE, { accept: "text/html" })).toBe(406);
    for (let count = 2; count < MAX_SESSIONS; count += 1) await listen(await begin());
    await listen(await begin());
    expect([await status(PING, older), await status(PING, newer)]).toEqual([404, 200]);
    await listen(newer);
    expect(await status(INITIALIZE)).toBe(503);
  });
});
