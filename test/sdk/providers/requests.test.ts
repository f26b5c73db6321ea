import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import * as http from "../../../src/adapters/plugin-sdk/provider-http.js";
import { makeHost, serve } from "../web/support.js";

const KEY = "sk-0123456789abcdef";
const post = (url, more = {}) => ({
  url,
  headers: new Headers({ authorization: `Bearer ${KEY}` }),
  body: { a: 1 },
  fetchFn: fetch,
  allowPrivateNetwork: true,
  ...more,
});
const answering = (...answers: Array<[number, unknown]>) =>
  serve((_, response) => {
    const [status, body] = (answers.length > 1 ? answers.shift() : answers[0]) as [number, unknown];
    response.writeHead(status).end(JSON.stringify(body));
  });

describe("request settings", () => {
  it("lays the user's headers and sign-in over the defaults, and the caller's over both", () => {
    const { baseUrl, headers, allowPrivateNetwork } = http.resolveProviderHttpRequestConfig({
      defaultBaseUrl: "https://acme.test/v1/",
      defaultHeaders: { a: "default", b: "default", authorization: "Bearer default" },
      headers: { A: "caller" },
      request: { headers: { B: "user" }, auth: { mode: "header", headerName: "x-key", value: "k" } },
    });
    expect({ baseUrl, allowPrivateNetwork }).toEqual({ baseUrl: "https://acme.test/v1", allowPrivateNetwork: false });
    expect(Object.fromEntries(headers)).toEqual({ a: "caller", b: "user", "x-key": "k" });
  });

  it("refuses to skip certificate checks, and a secret that was never resolved", () => {
    const request = { tls: { insecureSkipVerify: true } };
    expect(() => http.resolveProviderHttpRequestConfig({ defaultBaseUrl: "https://acme.test", request })).toThrow(
      expect.objectContaining({ code: "provider_request_invalid" }),
    );
    const headers = { a: { source: "env", provider: "default", id: "A" } };
    expect(() => http.sanitizeConfiguredModelProviderRequest({ headers })).toThrow(/request\.headers\.a/);
  });

  it.each([
    ["api.openai.com", "openai-public"],
    ["https://api.openai.com.acme.test", "custom"],
    ["https://acme.test/api.openai.com/", "custom"],
    ["https://api.moonshot.cn/v1/", "moonshot-native"],
    ["http://localhost:8000", "local"],
    ["no address", "invalid"],
  ])("knows %s for %s", (url, expected) => expect(http.resolveProviderEndpoint(url).endpointClass).toBe(expected));
});

describe("posting", () => {
  it("sends JSON once, and leaves a failing status to the caller", async () => {
    const { url, seen } = await answering([503, {}]);
    const { response, release } = await http.postJsonRequest(post(url));
    await release();
    expect([response.status, seen.map(({ body }) => body)]).toEqual([503, ['{"a":1}']]);
  });

  it("retries a read, and keeps the key out of the last failure", async () => {
    const { url, seen } = await answering([503, { error: { message: `busy for ${KEY}` } }]);
    const retry = { attempts: 3, sleep: async () => {} };
    const error = await http.postJsonRequest(post(url, { retryStage: "read", retry })).catch((error) => error);
    expect([error.status, seen.length]).toEqual([503, 3]);
    expect(error.message).toMatch(/busy for/);
    expect(error.message).not.toContain(KEY);
  });

  it("does not reach a private address unless it is allowed", async () => {
    const { url, seen } = await serve();
    const sent = makeHost().run(() => http.postJsonRequest(post(url, { allowPrivateNetwork: false })));
    await expect(sent).rejects.toThrow(/Blocked/);
    expect(seen).toEqual([]);
  });

  it("uploads audio under a name that the API takes", async () => {
    const { url, seen } = await serve();
    const fields = { model: "m", language: " " };
    const body = http.buildAudioTranscriptionFormData({ buffer: Buffer.from("sound"), fileName: "a/b.aac", fields });
    await (await http.postTranscriptionRequest(post(url, { body }) as any)).release();
    expect(seen[0].headers["content-type"]).toMatch(/^multipart\/form-data/);
    expect(seen[0].body).toMatch(/name="model".*filename="b\.m4a".*sound/s);
    expect(seen[0].body).not.toContain("language");
  });
});

describe("polling", () => {
  const poll = (url, more = {}) =>
    http.pollProviderOperationJson<any>({
      ...post(url),
      deadline: { label: "job" },
      defaultTimeoutMs: 30_000,
      maxAttempts: 3,
      pollIntervalMs: 1,
      requestFailedMessage: "asking failed",
      timeoutMessage: "never finished",
      isComplete: ({ state }) => state === "done",
      getFailureMessage: ({ failure }) => failure,
      ...more,
    });

  it("asks until the job is complete", async () => {
    const { url, seen } = await answering([200, { state: "busy" }], [200, { state: "done" }]);
    expect([await poll(url), seen.length]).toEqual([{ state: "done" }, 2]);
  });

  it("ends at the job's failure, a refusal, the last attempt and the deadline", async () => {
    await expect(poll((await answering([200, { failure: "no credit" }])).url)).rejects.toThrow("no credit");
    await expect(poll((await answering([401, {}])).url)).rejects.toThrow("asking failed (HTTP 401)");
    const { url, seen } = await answering([200, {}]);
    await expect(poll(url)).rejects.toThrow("never finished");
    await expect(poll(url, { deadline: { label: "job", deadlineAtMs: 1, timeoutMs: 5 } })).rejects.toThrow(/job timed/);
    expect(seen).toHaveLength(3);
  });
});

it("takes no error page, empty body or oversized body for audio", async () => {
  const read = (type, body, limit?) =>
    http.readProviderBinaryResponse(new Response(body, { headers: { "content-type": type } }), "tts", "audio", limit);
  expect(String(await read("audio/mpeg; a=1", "abc"))).toBe("abc");
  await expect(read("application/json", "{}")).rejects.toThrow(/malformed audio/);
  await expect(read("audio/mpeg", "")).rejects.toThrow(/empty/);
  await expect(read("audio/mpeg", "abc", { maxBytes: 2, onOverflow: () => new Error("big") })).rejects.toThrow("big");
});

describe("a provider's socket", () => {
  const echo = async () => {
    const { server, port, url: baseUrl } = await serve();
    const sockets = new WebSocketServer({ server });
    sockets.on("connection", (socket, request) => socket.send(String(request.headers["x-key"])));
    onTestFinished(() => sockets.close());
    return { url: `ws://127.0.0.1:${port}/listen`, baseUrl, headers: { "x-key": "k" } };
  };

  it("reaches the origin that the user configured, and ends with its signal", async () => {
    const [params, abort] = [await echo(), new AbortController()];
    await expect(http.openProviderWebSocket(params)).rejects.toThrow(/Blocked/);
    const socket = await http.openProviderWebSocket({
      ...params,
      trustConfiguredBaseUrlOrigin: true,
      signal: abort.signal,
    });
    expect(String((await once(socket, "message"))[0])).toBe("k");
    abort.abort();
    expect((await once(socket, "close"))[0]).toBe(1006);
  });

  it("goes through a configured proxy", async () => {
    const [params, proxy, asked] = [await echo(), await serve(), [] as string[]];
    proxy.server.on("connect", (request, client) => {
      asked.push(request.url as string);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(connect(Number(new URL(params.url).port), "127.0.0.1")).pipe(client);
    });
    const dispatcherPolicy = { mode: "explicit-proxy", proxyUrl: proxy.url } as const;
    const socket = await http.openProviderWebSocket({ ...params, allowPrivateNetwork: true, dispatcherPolicy });
    expect(String((await once(socket, "message"))[0])).toBe("k");
    socket.close();
    expect(asked).toEqual([new URL(params.url).host]);
  });
});
