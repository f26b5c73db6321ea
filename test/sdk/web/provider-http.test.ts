import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import * as sdk from "../../../src/adapters/plugin-sdk/provider-http.js";
import { readResponseText } from "../../../src/adapters/plugin-sdk/provider-web-search.js";
import { fetchWithSsrFGuard, formatErrorMessage } from "../../../src/adapters/plugin-sdk/ssrf-runtime.js";
import { fc } from "../../support/property.js";
import { serve } from "./support.js";

const failure = (body, headers = {}) => new Response(body, { status: 429, headers });
const endless = () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(Buffer.alloc(1024, "x")) }));

describe("provider errors", () => {
  it("carry the status, the provider's detail and the request's id", async () => {
    const body = '{"error":{"message":"slow down","type":"t","code":"c"}}';
    const response = failure(body, { "x-request-id": "r", "retry-after": "2" });
    await expect(sdk.assertOkOrThrowProviderError(response, "Acme")).rejects.toMatchObject({
      name: "ProviderHttpError",
      message: "Acme (429): slow down [type=t, code=c] [request_id=r]",
      status: 429,
      code: "c",
      errorBody: body,
      retryAfterMs: 2000,
    });
    await expect(sdk.assertOkOrThrowHttpError(failure(""), "Acme")).rejects.toThrow(/^Acme \(HTTP 429\)$/);
    await expect(sdk.assertOkOrThrowProviderError(new Response(""), "Acme")).resolves.toBeUndefined();
  });

  it.each([
    [{ error: "denied", error_description: "expired" }, "expired [code=denied]"],
    [{ error: { message: "m", code: 400, status: "INVALID" } }, "m [code=INVALID]"],
    [{ detail: "d" }, "d"],
    [{ other: 1 }, undefined],
  ])("read %j", (payload, detail) => expect(sdk.formatProviderErrorPayload(payload)).toBe(detail));

  it("hide what the guard sent, without being told", async () => {
    const { url } = await serve((_, response) =>
      response.writeHead(401, { "x-request-id": "hush1" }).end('{"message":"bad \\u0068ush1, hush2, hush3"}'),
    );
    const { response, release } = await fetchWithSsrFGuard({
      url: `${url}/?api_key=hush2`,
      init: { method: "POST", body: '{"api_key":"hush3"}', headers: { "X-Subscription-Token": "hush1" } },
      policy: { allowPrivateNetwork: true },
    });
    const error = await sdk.createProviderHttpError(response, "Acme").finally(release);
    expect(error.message).toBe("Acme (401): bad ***, ***, *** [request_id=***]");
    expect(inspect(error)).not.toContain("ush");
  });

  it("hide a key however it is escaped, and wherever the body is cut", async () => {
    const keys = fc.stringMatching(/^[A-Z/+="\\]{8,20}$/);
    const escapes = fc.constantFrom(String, encodeURIComponent, (key) => JSON.stringify(key).slice(1, -1));
    await fc.assert(
      fc.asyncProperty(keys, escapes, fc.integer({ min: 5, max: 70 }), async (key, spell, limit) => {
        const headers = { Authorization: `Bearer ${key}` };
        expect(await sdk.readProviderResponseErrorText(failure(`bad ${spell(key)}`), limit, headers)).toBe("bad ***");
      }),
    );
  });

  it.each([
    ["key sk-abcdefghijklmnopqrstuv.", "key ***."],
    ["sent Bearer abc123def456", "sent Bearer ***"],
    ['{"client_secret": "x", "n": "1"}', '{"client_secret": "***", "n": "1"}'],
    ["https://me:pw@a.test/?q=1&token=x", "https://***@a.test/?q=1&token=***"],
    ["Basic authentication is required", "Basic authentication is required"],
  ])("hide what looks like a key in %s", (text, masked) => {
    expect(sdk.redactProviderResponseErrorText(text, {})).toBe(masked);
  });

  it("list an error's causes once each", () => {
    const cause = Object.assign(new Error("refused ?key=hush"), { code: "ECONNREFUSED" });
    const error = new Error("fetch failed", { cause });
    cause.cause = error;
    expect(formatErrorMessage(error)).toMatch(/^fetch failed \| refused \?key=\S+ \| ECONNREFUSED$/);
    expect(formatErrorMessage(error)).not.toContain("hush");
  });
});

describe("bodies", () => {
  it("stop at their limit", async () => {
    await expect(sdk.readProviderJsonResponse(endless(), "Acme", { maxBytes: 9 })).rejects.toThrow("limit of 9 bytes");
    await expect(sdk.readProviderTextResponse(endless(), "Acme")).rejects.toThrow("limit of 16777216 bytes");
    expect(await sdk.readResponseTextLimited(endless())).toHaveLength(16384);
  });

  it("are cut between characters", async () => {
    const read = (maxBytes) => readResponseText(new Response("hé"), { maxBytes });
    expect(await read(2)).toEqual({ text: "h", truncated: true, bytesRead: 2 });
    expect(await read(3)).toEqual({ text: "hé", truncated: false, bytesRead: 3 });
  });

  it("are checked for shape, and never quoted", async () => {
    const list = (body) => sdk.readProviderJsonArrayFieldResponse(new Response(body), "Acme", "hits");
    expect(await list('{"hits":[1]}')).toEqual([1]);
    await expect(list("{}")).rejects.toThrow('Acme: malformed JSON response ("hits" is not an array)');
    await expect(list("[]")).rejects.toThrow("not an object");
    expect(inspect(await list("hush").catch((error) => error))).not.toContain("hush");
  });
});

it("times out a plain fetch", async () => {
  const { url } = await serve(() => {});
  await expect(sdk.fetchWithTimeout(url, {}, 1)).rejects.toMatchObject({ name: "TimeoutError" });
});

it("normalises a base URL", () => {
  expect(sdk.normalizeBaseUrl(" ", " https://a.test/v1// ")).toBe("https://a.test/v1");
});
