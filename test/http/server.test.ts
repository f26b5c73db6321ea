import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, it } from "vitest";
import { DRAIN_MS } from "../../src/layers/bridge/activity.js";
import { refusal, startHost } from "../support/host.js";
import { aborted, bearer, clientOf, serve, serveOnTestClock, slowTool, TOKEN } from "./support.js";

describe("routes", () => {
  it("tell of health without a token", async () => {
    const { send } = await serve();
    const uptimeMs = expect.any(Number);
    const bodies = {
      "/health": { ok: true, status: "live" },
      "/ready": { ready: true, failing: [], uptimeMs },
      "/startup": { ok: true, status: "started", version: "2026.9.6", uptimeMs },
    };
    for (const [path, body] of Object.entries(bodies)) {
      for (const spelling of [path, `${path}z?probe=1`]) {
        const { status, json } = await send("GET", spelling);
        expect([status, json]).toEqual([200, body]);
      }
      expect(await send("HEAD", path)).toMatchObject({ status: 200, body: "" });
    }
  });

  it("answer a wrong method or path in plain text", async () => {
    const { send } = await serve();
    const plain = { "content-type": "text/plain; charset=utf-8" };
    expect(await send("GET", "/tools/invoke")).toMatchObject({ status: 405, headers: { ...plain, allow: "POST" } });
    expect(await send("POST", "/health")).toMatchObject({ status: 405, headers: { allow: "GET, HEAD" } });
    expect(await send("GET", "/v2/models", bearer(TOKEN))).toMatchObject({ status: 404, headers: plain });
  });
});

it("says so when the port is taken, and the host goes on", async () => {
  const { port } = await serve();
  const other = await startHost();
  expect(await refusal(other.listen({ port, token: TOKEN }))).toMatchObject({
    code: "gateway_listen_failed",
    message: expect.stringContaining(`127.0.0.1:${port}: the port is in use`),
  });
  const { url } = await other.listen({ port: 0, token: TOKEN });
  expect((await clientOf(url).send("GET", "/health")).status).toBe(200);
});

describe("closing", () => {
  const withGateway = async (use: (gateway: any) => Promise<void>) => {
    const slow = slowTool();
    await use({ ...(await serveOnTestClock({ tools: [slow.tool] })), slow });
  };

  /** A connection that the server has accepted, and that is between requests. */
  const keptAlive = async (port: number) => {
    const socket = connect(port, "127.0.0.1");
    socket.write("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
    await once(socket, "data");
    return socket;
  };

  it("does not wait for connections that are merely open", () =>
    withGateway(async ({ port, close }) => {
      const silent = connect(port, "127.0.0.1").resume();
      await once(silent, "connect");
      const idle = await keptAlive(port);
      await Promise.all([close(), once(silent, "close"), once(idle, "close")]);
      expect([silent.destroyed, idle.destroyed]).toEqual([true, true]);
    }));

  it("waits for a call under way, and not for its connection", () =>
    withGateway(async ({ port, slow, close, invoke }) => {
      const idle = await keptAlive(port);
      const answer = invoke({ tool: "slow" }, { ...bearer(TOKEN), connection: "keep-alive" });
      await slow.began;
      const closed = close();
      await once(idle, "close");
      slow.finish("done");
      expect(await answer).toMatchObject({ status: 200, headers: { connection: "close" } });
      await closed;
    }));

  it("answers 503 and aborts a call that outlasts the wait", () =>
    withGateway(async ({ port, slow, close, pass, invoke }) => {
      const idle = await keptAlive(port);
      const answer = invoke({ tool: "slow" });
      const signal = await slow.began;
      const closed = close();
      await once(idle, "close");
      await pass(DRAIN_MS);
      expect(await answer).toMatchObject({ status: 503, json: { ok: false, error: { type: "unavailable" } } });
      expect(await aborted(signal)).toBe(true);
      await closed;
    }));

  it("lets a closed host open no port", async () => {
    const host = await startHost();
    await host.close();
    expect((await refusal(host.listen({ port: 0, token: TOKEN }))).code).toBe("host_closed");
  });
});
