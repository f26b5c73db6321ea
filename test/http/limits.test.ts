import { text } from "node:stream/consumers";
import { expect, it, vi } from "vitest";
import { MAX_CONNECTIONS, MAX_PIPELINED } from "../../src/adapters/http/connections.js";
import { MAX_UNREAD_BYTES } from "../../src/adapters/http/messages.js";
import { closeOf, firstChunk, rawRequest, route, serve, signal, withRoutes } from "./support.js";

const handledBy = (handler) => serve({ plugins: [withRoutes("web", route("/x", { handler }))] });

it("refuses oversized headers and what is not HTTP, and goes on", async () => {
  const { get, port } = await serve();
  expect(await firstChunk(rawRequest(port, "GET / HTTP/1.1", `X: ${"x".repeat(17_000)}`))).toMatch(/^HTTP\/1.1 431/);
  expect(await firstChunk(rawRequest(port, "hello there"))).toMatch(/^HTTP\/1.1 400/);
  expect(await get("/health")).toMatch(/^200/);
});

it("closes a connection past the limit, and keeps the others", async () => {
  let limit;
  const { port } = await handledBy(({ socket: { server } }, response) => {
    // Thousands of connections would pass some machines' limit on open files.
    [limit, server.maxConnections] = [server.maxConnections, 1];
    response.write("open");
  });
  const first = rawRequest(port, "GET /x HTTP/1.1");
  await firstChunk(first);
  expect(await text(rawRequest(port, "GET /x HTTP/1.1")).catch(() => "")).toBe("");
  expect([limit, first.destroyed]).toEqual([MAX_CONNECTIONS, false]);
  first.destroy();
});

it("runs a connection's requests one at a time, in order", async () => {
  const steps: string[] = [];
  const { port } = await handledBy(async ({ url }, response) => {
    steps.push(url);
    await new Promise(setImmediate);
    steps.push("end");
    response.end();
  });
  const socket = rawRequest(port, "GET /x?1 HTTP/1.1\r\nHost: localhost\r\n\r\nGET /x?2 HTTP/1.1", "Connection: close");
  expect((await text(socket)).match(/200 OK/g)).toHaveLength(2);
  expect(steps).toEqual(["/x?1", "end", "/x?2", "end"]);
});

it("cuts a connection that sends too many requests ahead, and starts none of them", async () => {
  const handler = vi.fn();
  const { port } = await handledBy(handler);
  const ahead = "GET /x HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(MAX_PIPELINED + 1);
  await closeOf(rawRequest(port, `${ahead}GET /x HTTP/1.1`).resume());
  expect(handler).toHaveBeenCalledOnce();
});

it("cuts off a client that leaves too much of a stream unread", async () => {
  const chunk = Buffer.alloc(1024 * 1024);
  const ended = signal();
  const { port } = await handledBy(async (_request, response) => {
    let most = 0;
    for (let count = 0; count < 200 && !response.destroyed; count++) {
      response.write(chunk);
      most = Math.max(most, response.writableLength);
      await new Promise(setImmediate);
    }
    ended.fire({ most, cut: response.destroyed });
  });
  rawRequest(port, "GET /x HTTP/1.1").pause();
  const { most, cut } = await ended.fired;
  expect(cut).toBe(true);
  expect(most).toBeLessThan(MAX_UNREAD_BYTES + 2 * chunk.length);
});

it("closes an upgraded socket whose client leaves too much unread", async () => {
  const ended = signal();
  const chunk = Buffer.alloc(4 * 1024 * 1024);
  const handleUpgrade = async (_request, socket) => {
    let most = 0;
    for (let sent = 0; sent < 3 * MAX_UNREAD_BYTES && !socket.destroyed; sent += chunk.length) {
      socket.write(chunk);
      most = Math.max(most, socket.writableLength);
      await new Promise(setImmediate);
    }
    ended.fire({ most, cut: socket.destroyed });
  };
  const { port } = await serve({ plugins: [withRoutes("web", route("/x", { handleUpgrade }))] });
  rawRequest(port, "GET /x HTTP/1.1", "Connection: Upgrade", "Upgrade: echo").pause();
  const { most, cut } = await ended.fired;
  expect(cut).toBe(true);
  expect(most).toBeGreaterThan(MAX_UNREAD_BYTES);
  expect(most).toBeLessThan(MAX_UNREAD_BYTES + 2 * chunk.length);
});

it.each([
  ["cuts a client that stops sending its body", "Content-Length: 10", 0, true],
  ["cuts a client that stops reading", "Content-Length: 0", 30_000_000, true],
  ["keeps a client that waits for its answer", "Content-Length: 0", 0, false],
])("on a quiet connection, %s", async (_name, length, written, cut) => {
  const quiet = signal();
  const { port } = await handledBy((request, response) => {
    if (written) response.write(Buffer.alloc(written));
    // The gateway's own time runs on Node's timers, so it is shortened.
    request.socket.setTimeout(10, () => {
      quiet.fire(request.socket.destroyed);
      response.end();
    });
  });
  rawRequest(port, "POST /x HTTP/1.1", length).pause();
  expect(await quiet.fired).toBe(cut);
});
