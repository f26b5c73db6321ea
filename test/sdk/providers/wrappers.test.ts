import { describe, expect, it, vi } from "vitest";
import { createAssistantMessageEventStream } from "../../../src/adapters/plugin-sdk/llm.js";
import { createBoundedProviderBinaryStream } from "../../../src/adapters/plugin-sdk/provider-binary-stream.js";
import * as streams from "../../../src/adapters/plugin-sdk/provider-stream.js";
import * as transport from "../../../src/adapters/plugin-sdk/provider-transport-runtime.js";
import { fetchZaiUsage } from "../../../src/adapters/plugin-sdk/provider-usage.js";
import { serve } from "../web/support.js";

const all = async (source: any) => {
  const items: any[] = [];
  for await (const item of source) items.push(item);
  return items;
};

describe("a stream family", () => {
  const sent = (family, model, ctx, body = {}) => {
    const streamFn = (asked, _, options) => ({
      id: asked.id,
      headers: options.headers,
      body: options.onPayload?.(body) ?? body,
    });
    return streams.buildProviderStreamFamilyHooks(family).wrapStreamFn({ streamFn, modelId: model.id, ...ctx })?.(
      model,
      {},
      {},
    );
  };
  const kimi = (id) => ({ id, provider: "moonshot" });
  const openai = { id: "gpt-5", provider: "openai", api: "openai-responses", baseUrl: "https://api.openai.com/v1" };
  const fast = { extraParams: { fastMode: true } };

  it.each([
    [
      "moonshot-thinking",
      kimi("kimi-k2.5"),
      { thinkingLevel: "high" },
      { tool_choice: "required" },
      { thinking: { type: "enabled" }, tool_choice: "auto" },
    ],
    ["moonshot-thinking", kimi("kimi-k3"), { thinkingLevel: "off" }, { temperature: 1 }, { reasoning_effort: "max" }],
    [
      "openrouter-thinking",
      { id: "a/b" },
      { thinkingLevel: "max" },
      { reasoning_effort: "low" },
      { reasoning: { effort: "xhigh" } },
    ],
    ["kilocode-thinking", { id: "x-ai/grok" }, { thinkingLevel: "high" }, { reasoning_effort: "low" }, {}],
    ["tool-stream-default-on", { id: "glm" }, {}, {}, { tool_stream: true }],
    ["tool-stream-default-on", { id: "glm" }, { extraParams: { tool_stream: false } }, {}, {}],
    ["openai-responses-defaults", openai, fast, {}, { service_tier: "priority" }],
    ["openai-responses-defaults", { ...openai, baseUrl: "https://proxy.test" }, fast, {}, {}],
    [
      "google-thinking",
      { id: "gemini-3-pro", api: "google-generative-ai" },
      {},
      { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } },
      { generationConfig: { thinkingConfig: { thinkingLevel: "LOW" } } },
    ],
  ])("%s shapes a request to %j", (family, model, ctx, body, expected) => {
    expect(sent(family, model, ctx, body).body).toEqual(expected);
  });

  it("may change the model, or add headers for its vendor alone", () => {
    const minimax = { id: "MiniMax-M2.7", provider: "minimax", api: "anthropic-messages" };
    expect(sent("minimax-fast-mode", minimax, fast).id).toBe("MiniMax-M2.7-highspeed");
    const headersAt = (baseUrl) =>
      sent("openrouter-thinking", { id: "m", baseUrl }, { extraParams: { response_cache: true } }).headers;
    expect(["https://openrouter.ai/api/v1", "https://proxy.test"].map(headersAt)).toEqual([
      { "X-OpenRouter-Cache": "true" },
      {},
    ]);
  });

  it("must be one that exists", () => expect(() => sent("other", {}, {})).toThrow(/Use one of: google-thinking/));
});

describe("an answer", () => {
  /** It comes a character at a time. */
  const saying =
    (text: string, { type = "text", stopReason = "stop" } = {}) =>
    async () => {
      const events: any = createAssistantMessageEventStream();
      for (const delta of text) events.push({ type: `${type}_delta`, delta });
      events.end({ content: [{ type, [type]: text }], stopReason });
      return events;
    };
  const hear = async (stream) => {
    const answer = stream({}, { tools: [{ name: "read" }] });
    const shown = (await all(answer)).flatMap((event) => (event.type === "text_delta" ? event.delta : []));
    return { shown: shown.join(""), ...(await answer.result()) };
  };

  it.each([
    '[tool:read] {"path":"}"}',
    '[read]\n{"path":"}"}\n[END_TOOL_REQUEST]',
    '<|channel|>commentary to=read code<|message|>{"path":"}"}<|call|>',
    "<function=read>\n<parameter=path>\n}\n</parameter>\n</function>",
  ])("that is the written call %j becomes a call, and is never shown", async (text) => {
    expect(await hear(streams.createPlainTextToolCallCompatWrapper(saying(text)))).toMatchObject({
      shown: "",
      stopReason: "toolUse",
      content: [{ type: "toolCall", name: "read", arguments: { path: "}" } }],
    });
  });

  it.each([
    ['[tool:other] {"a":1}', "stop"],
    ['Write [tool:read] {"a":1}', "stop"],
    ['[tool:read] {"a":1} is how', "stop"],
    ['[tool:read] {"a":', "stop"],
    ["[tool:read]", "stop"],
    ['[tool:read] {"a":1}', "length"],
  ])("such as %j, ending in %s, stays text", async (text, stopReason) => {
    const heard = await hear(streams.createPlainTextToolCallCompatWrapper(saying(text, { stopReason })));
    expect(heard).toEqual({ shown: text, stopReason, content: [{ type: "text", text }] });
  });

  it("that is only thinking becomes text, and one that throws becomes an error", async () => {
    const wrapped = (baseStreamFn) =>
      streams.createThinkingOnlyFinalTextWrapper({ baseStreamFn, shouldPatchModel: () => true });
    expect((await hear(wrapped(saying("Hi", { type: "thinking" })))).content).toEqual([{ type: "text", text: "Hi" }]);
    expect(await hear(wrapped(() => Promise.reject(new Error("down"))))).toMatchObject({
      stopReason: "error",
      errorMessage: "down",
    });
  });
});

describe("a provider's own transport", () => {
  it("fails with the status first, and without the key", async () => {
    const { stream } = transport.createWritableTransportEventStream();
    const error = Object.assign(new Error("refused api_key=sk-0123456789abcdef0123"), { status: 429 });
    transport.failTransportStream({ stream, output: { content: [] } as any, error });
    const { errorMessage } = await stream.result();
    expect(errorMessage).toMatch(/^429: refused/);
    expect(errorMessage).not.toContain("0123456789abcdef");
  });

  it("shows every response to the caller, and only an accepted one to the observer", async () => {
    const [observer, onResponse] = [vi.fn(), vi.fn()];
    const options = transport.copyProviderAcceptanceObserver(transport.withProviderAcceptanceObserver({}, observer), {
      onResponse,
    });
    for (const status of [500, 200])
      await transport.notifyProviderHttpResponse({ options, model: {}, response: new Response(null, { status }) });
    expect([onResponse, observer].map(({ mock }) => mock.calls.map(([{ status }]) => status))).toEqual([
      [500, 200],
      [200],
    ]);
  });

  it("makes no call runnable while a sibling's arguments are broken", () => {
    const calls = ['{"a":"x\ny"}', '{"a":'].map((raw) => ({ raw, arguments: {} }));
    const finalize = (some) =>
      transport.finalizeTerminalToolCallArguments(some, ({ raw }: any) => raw, "broken", {
        repairStringLiterals: true,
      });
    expect(() => finalize(calls)).toThrow("broken");
    expect(calls[0]?.arguments).toEqual({});
    finalize(calls.slice(0, 1));
    expect(calls[0]?.arguments).toEqual({ a: "x\ny" });
  });

  it("reaches the model's own origin, and no other private one", async () => {
    const [own, other] = [await serve(), await serve()];
    const guarded = transport.buildGuardedModelFetch({ provider: "acme", baseUrl: `${own.url}/v1` });
    expect(await (await guarded(new Request(own.url, { method: "POST", body: "hi" }))).text()).toBe("ok");
    await expect(guarded(other.url)).rejects.toThrow(/Blocked/);
    expect([own.seen[0].body, other.seen]).toEqual(["hi", []]);
  });
});

describe("a bounded stream", () => {
  const bounded = (source: ReadableStream, cleanup = vi.fn(async () => {})) => ({
    cleanup,
    ...createBoundedProviderBinaryStream(source, {
      maxBytes: 5,
      cleanup,
      createOverflowError: ({ size }) => new Error(`too big: ${size}`),
      createReleaseError: () => new Error("released"),
    }),
  });

  it("hands on what fits, then fails, and cleans up once", async () => {
    const { stream, release, cleanup } = bounded(
      new ReadableStream({ pull: (queue) => queue.enqueue(Buffer.from("abc")) }),
    );
    const reader = stream.getReader();
    expect(`${(await reader.read()).value}${(await reader.read()).value}`).toBe("abcab");
    await expect(reader.read()).rejects.toThrow("too big: 6");
    await release();
    expect(cleanup).toHaveBeenCalledOnce();
  });

  it("fails a reader that waits when it is released, and reports a clean-up that fails", async () => {
    const { stream, release } = bounded(
      new ReadableStream(),
      vi.fn(() => Promise.reject(new Error("stuck"))),
    );
    const read = expect(stream.getReader().read()).rejects.toThrow("released");
    await new Promise(setImmediate);
    await expect(release()).rejects.toThrow("stuck");
    await read;
  });
});

it("reads a plan's quotas", async () => {
  const limits = [{ type: "TOKENS_LIMIT", unit: 3, number: 5, percentage: 120 }, { type: "OTHER" }];
  const usage = await fetchZaiUsage("k", 30_000, async () =>
    Response.json({ success: true, code: 200, data: { limits } }),
  );
  expect(usage.windows).toEqual([{ label: "Tokens (5h)", usedPercent: 100 }]);
});
