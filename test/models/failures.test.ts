import { describe, expect, it, vi } from "vitest";
import { CallFailure } from "../../src/domain/models/call.js";
import { codeOf } from "../../src/domain/models/failures.js";
import { askedWaitMs, LONGEST_WAIT_MS, retryWaitMs } from "../../src/domain/models/retry.js";
import { refusal } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";
import { fc } from "../support/property.js";
import { startModels } from "./support.js";

const reported = (status: number | undefined, detail = "", headers = {}) =>
  new CallFailure({ kind: "reported", status, detail, headers });

it.each([
  [400, "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens."],
  [400, '{"error":{"code":"context_length_exceeded"}}'],
  [400, "prompt is too long: 210000 tokens > 200000 maximum"],
  [400, "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000"],
  [413, "Request exceeds the maximum allowed number of bytes."],
  [500, "the request exceeds the available context size. try increasing the context size"],
  [400, "Trying to keep the first 111490 tokens when context the overflows."],
  [undefined, "Context size has been exceeded."],
  [400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096."],
  [400, "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576)."],
  [500, "the input length exceeds the context length"],
])("a full context is recognised in %s %s", (status, detail) => {
  expect(codeOf(reported(status, detail))).toBe("model_context_full");
});

it.each([
  [
    429,
    "Request too large for gpt-4o on tokens per min (TPM). The input or output tokens must be reduced.",
    "model_rate_limited",
  ],
  [429, '{"error":{"code":"insufficient_quota"}}', "model_billing"],
  [400, "Your credit balance is too low to access the Anthropic API.", "model_billing"],
  [400, "max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens", "model_request_refused"],
  [504, "context deadline exceeded", "model_unavailable"],
  [529, "Overloaded", "model_unavailable"],
  [404, "model not found", "model_unknown"],
])("%s %s is %s", (status, detail, code) => expect(codeOf(reported(status, detail))).toBe(code));

describe("the wait before a retry", () => {
  it.each([
    [{ "retry-after": "2" }, 2000],
    [{ "retry-after": "0.5" }, 500],
    [{ "retry-after": "2", "retry-after-ms": "150" }, 150],
    [{ "retry-after": "Thu, 01 Jan 1970 00:00:31 GMT" }, 30_000],
    [{ "retry-after": "Thu, 01 Jan 1970 00:00:00 GMT" }, 0],
    [{ "retry-after": "-1" }, undefined],
    [{ "retry-after": "soon" }, undefined],
  ])("is read from %j", (headers, wait) => expect(askedWaitMs(headers, 1000)).toBe(wait));

  it("is bounded, whatever the provider says", () => {
    const header = fc.oneof(fc.string(), fc.double().map(String), fc.date({ noInvalidDate: true }).map(String));
    fc.assert(
      fc.property(header, fc.nat(10), fc.double({ min: 0, max: 1, noNaN: true }), (after, retried, chance) => {
        const wait = retryWaitMs(reported(429, "", { "retry-after": after }), retried, 0, chance) ?? 0;
        return wait >= 0 && wait <= LONGEST_WAIT_MS;
      }),
    );
  });
});

describe("a failing model", () => {
  const start = async (script: Script, spareScript?: Script) => {
    const first = await scriptedModel(script, { provider: { maxRetries: undefined } });
    const spare = await scriptedModel(spareScript ?? [], { api: "anthropic-messages" });
    const model = { primary: "mock/m1", fallbacks: spareScript ? ["spare/m1"] : [] };
    const providers = { mock: first.provider, spare: spare.provider };
    return { first, spare, ...(await startModels({ models: { providers }, agents: { defaults: { model } } })) };
  };
  const busy = (after: string) => ({ status: 429, headers: { "retry-after": after } });

  it("is asked again when it says, and each request is reported", async () => {
    const { first, complete, sleeps, pass } = await start([busy("7"), "Ok"]);
    const reports: any[] = [];
    const answer = complete({}, { onRequest: () => (report) => reports.push(report) });
    await vi.waitFor(async () => expect(await sleeps()).toContain(7000), 10_000);
    await pass(6999);
    expect(first.requests).toHaveLength(1);
    await pass(1);
    expect((await answer).content).toEqual([{ type: "text", text: "Ok" }]);
    expect(reports).toMatchObject([
      { outcome: "error", errorCategory: "model_rate_limited" },
      { outcome: "completed", requestPayloadBytes: JSON.stringify(first.requests[1]).length },
    ]);
  });

  it("is asked three times, and then the fall-back answers", async () => {
    const { first, complete } = await start(() => busy("0"), ["Spare"]);
    expect(await complete()).toMatchObject({ provider: "spare", api: "anthropic-messages" });
    expect(first.requests).toHaveLength(3);
  });

  it("is left at once if it asks for a long wait, which the error tells", async () => {
    const { complete } = await start([busy("3600")]);
    expect(await refusal(complete())).toMatchObject({ code: "model_rate_limited", retryAfterMs: 3_600_000 });
  });

  it("leads the error when the fall-back fails too", async () => {
    const { complete } = await start([{ status: 401 }], [{ status: 529 }]);
    const error = await refusal(complete());
    expect(error).toMatchObject({ code: "model_auth_failed", fix: expect.stringContaining("mock.apiKey") });
    expect(error.message).toMatch(/^mock\/m1 refused the key \(HTTP 401\).* spare\/m1 is unavailable/);
  });

  it.each([
    ["once its text has been told", { text: "Hal", end: "reset" }, "model_answer_broken"],
    ["when the context is full", { status: 400, body: { error: "prompt is too long" } }, "model_context_full"],
  ])("has no retry and no fall-back %s", async (_, answer: any, code) => {
    const { first, spare, complete } = await start([answer], ["Spare"]);
    expect(await refusal(complete({}, { onDelta: () => {} }))).toMatchObject({ code });
    expect([first.requests.length, spare.requests.length]).toEqual([1, 0]);
  });

  it("is not followed when it redirects", async () => {
    const elsewhere = await scriptedModel(["Ok"]);
    const { complete } = await start([{ status: 307, headers: { location: `${elsewhere.baseUrl}/chat/completions` } }]);
    expect((await refusal(complete())).message).toContain("redirects");
    expect(elsewhere.requests).toEqual([]);
  });
});
