import { readFileSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import * as infra from "../../../src/adapters/plugin-sdk/infra-runtime.js";
import * as media from "../../../src/adapters/plugin-sdk/media-runtime.js";
import { loadWebMedia } from "../../../src/adapters/plugin-sdk/web-media.js";
import { plugin } from "../../loader/support.js";
import { redirectTo, resolvingTo, serve } from "../web/support.js";
import { endless, mediaHost, PNG } from "./support.js";

afterEach(() => vi.useRealTimers());

const allowing = (...servers) => ({ allowedOrigins: servers.map(({ url }) => url) });

it("refuses a private address by every way in, unless it is allowed", async () => {
  const { run } = await mediaHost();
  const server = await serve();
  const { url } = server;
  for (const start of [
    () => media.fetchRemoteMedia({ url }),
    () => media.fetchRemoteMedia({ url: `http://media.test:${server.port}`, lookupFn: resolvingTo("127.0.0.1") }),
    () => media.saveRemoteMedia({ url, retry: { attempts: 3 } }),
    () => media.saveMediaSource(url),
    () => loadWebMedia(url),
  ]) {
    await expect(run<any>(start)).rejects.toMatchObject({ code: "fetch_failed", cause: { name: "SsrFBlockedError" } });
  }
  expect(server.seen).toEqual([]);
  expect(String((await run(() => loadWebMedia(url, { ssrfPolicy: allowing(server) }))).buffer)).toBe("ok");
});

it("judges the target of a redirect, and asks beforeRequest at each step", async () => {
  const target = await serve();
  const first = await redirectTo(target.url);
  await expect(media.fetchRemoteMedia({ url: first.url, ssrfPolicy: allowing(first) })).rejects.toThrow("Blocked");
  expect(target.seen).toEqual([]);
  const beforeRequest = vi.fn();
  await media.fetchRemoteMedia({ url: first.url, ssrfPolicy: allowing(first, target), beforeRequest });
  expect(beforeRequest).toHaveBeenCalledTimes(2);
});

it.each([
  ["its Content-Length, unread", { "content-length": "2501" }, 0],
  ["the count, when it has no length", {}, 3],
  ["the count, when its length is false", { "content-length": "5" }, 3],
])("refuses a large body by %s", async (_, headers, pulled) => {
  const server = await serve();
  const { response, counts } = endless({ headers });
  const options = { url: server.url, ssrfPolicy: allowing(server), maxBytes: 2500, fetchImpl: async () => response };
  await expect(media.fetchRemoteMedia(options)).rejects.toMatchObject({ code: "max_bytes" });
  expect(counts).toEqual({ pulled, cancelled: true });
});

it("saves a download, under the last part of the name that the server gives", async () => {
  const { run } = await mediaHost();
  const headers = { "content-disposition": "attachment; filename*=UTF-8''..%2Fa%20b" };
  const server = await serve((_, response) => response.writeHead(200, headers).end(PNG));
  const saved = await run(() => media.saveRemoteMedia({ url: server.url, ssrfPolicy: allowing(server) }));
  expect([saved.fileName, saved.contentType, readFileSync(saved.path)]).toEqual(["a b.png", "image/png", PNG]);
});

it("tries again after a 503 but not after a 404, and keeps the URL's secrets out of the error", async () => {
  const server = await serve((_, response) => response.writeHead(server.seen.length === 1 ? 503 : 404).end("s3cret"));
  const options = { url: `${server.url}/bot-s3cret?key=s3cret`, ssrfPolicy: allowing(server) };
  const error = await media.fetchRemoteMedia({ ...options, retry: { attempts: 5, minDelayMs: 0 } }).catch((e) => e);
  expect([error.code, error.status, server.seen.length]).toEqual(["http_error", 404, 2]);
  expect(error.message).not.toContain("s3cret");
});

it.each([{ chunkTimeoutMs: 500 }, { timeoutMs: 500 }])("gives up on a silent body after %j", async (limit) => {
  vi.useFakeTimers();
  const cancel = vi.fn();
  const reading = media.readResponseWithLimit(new Response(new ReadableStream({ cancel })), 10, limit).catch((e) => e);
  await vi.advanceTimersByTimeAsync(500);
  expect([(await reading).name, cancel.mock.calls.length]).toEqual(["TimeoutError", 1]);
});

it("pins a plugin's own dispatcher to the address that was checked", async () => {
  const server = await serve();
  const policy = { allowPrivateNetwork: true };
  const pinned = await infra.resolvePinnedHostnameWithPolicy("media.test", {
    lookupFn: resolvingTo("127.0.0.1"),
    policy,
  });
  const dispatcher = infra.createPinnedDispatcher(pinned);
  const init = { dispatcher, method: "POST", body: "hi" };
  expect(await (await infra.fetchWithRuntimeDispatcher(`http://media.test:${server.port}`, init)).text()).toBe("ok");
  expect(server.seen[0].body).toBe("hi");
  await infra.closeDispatcher(dispatcher);
  expect(() => infra.createPinnedDispatcher(pinned, { mode: "direct", pinnedHostname: pinned })).toThrow("Blocked");
});

it("fetches through a proxy, but not for a host in NO_PROXY", async () => {
  const [target, proxy] = [await serve(), await serve()];
  const tunnels: string[] = [];
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request.url as string);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    target.server.emit("connection", socket);
  });
  await infra.resolveProxyFetchFromEnv({ HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" })?.(target.url);
  const proxied = infra.makeProxyFetch(proxy.url);
  await proxied(new Request(target.url, { method: "POST", body: "hi" }));
  expect([tunnels.length, target.seen.map(({ body }) => body)]).toEqual([1, ["", "hi"]]);
  expect(infra.getProxyUrlFromFetch(proxied)).toBe(proxy.url);
});

it("reaches undici when the loader evaluates it", async () => {
  const space = plugin({
    "index.ts": `
      import { createPinnedDispatcher } from "openclaw/plugin-sdk/ssrf-runtime";
      export const run = () => createPinnedDispatcher({ hostname: "media.test", addresses: [] }).constructor.name;`,
  });
  expect((await space.load()).run()).toBe("Agent");
});
