import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { modelApisLayer } from "../../src/adapters/model/layer.js";
import { routeOf } from "../../src/domain/models/providers.js";
import { ModelApis } from "../../src/services/ports/model-apis.js";
import { signal } from "../http/support.js";
import { refusal } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";
import { eventStream } from "../support/model-wires.js";
import { startModels, user } from "./support.js";

const KEY = "a-key-of-the-provider";
const image = { type: "image", data: "aGVsbG8=", mimeType: "image/png" };
const tools = [{ name: "look", description: "Looks", parameters: { type: "object", properties: { q: {} } } }];
const result = (toolCallId: string, content: any[] = [], isError = false) => ({
  role: "toolResult",
  toolCallId,
  toolName: "look",
  content,
  isError,
});
const calling = (...ids: string[]) => ({
  role: "assistant",
  api: "other",
  content: ids.map((id) => ({ type: "toolCall", id, name: "look", arguments: {} })),
});

const streamed = { model: "m1", stream: true, temperature: 0.5 };

/** What each vendor documents, in its own spelling. */
const vendors: Record<string, any> = {
  "openai-completions": {
    path: "/v1/chat/completions",
    signedIn: { authorization: `Bearer ${KEY}` },
    request: {
      ...streamed,
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Hi" },
      ],
      tools: [{ type: "function", function: tools[0] }],
      max_tokens: 100,
      stream_options: { include_usage: true },
    },
    image: { type: "image_url", image_url: { url: "data:image/png;base64,aGVsbG8=" } },
    result: (id, content) => ({ role: "tool", tool_call_id: id, content }),
    thinks: { reasoning_effort: "low" },
    thought: { role: "assistant", reasoning_content: "Hm." },
    error: (type, message) => ({ error: { type, message } }),
  },
  "openai-responses": {
    path: "/v1/responses",
    signedIn: { authorization: `Bearer ${KEY}` },
    request: {
      ...streamed,
      input: [
        { role: "system", content: "Be brief." },
        { role: "user", content: [{ type: "input_text", text: "Hi" }] },
      ],
      tools: [{ type: "function", ...tools[0], strict: false }],
      max_output_tokens: 100,
      store: false,
    },
    image: { type: "input_image", image_url: "data:image/png;base64,aGVsbG8=" },
    result: (id, output) => ({ type: "function_call_output", call_id: id, output }),
    thinks: { reasoning: { effort: "low" }, include: ["reasoning.encrypted_content"] },
    thought: { type: "reasoning", id: "rs_1", encrypted_content: "sig" },
    error: (code, message) => ({ type: "response.failed", sequence_number: 9, response: { error: { code, message } } }),
  },
  "anthropic-messages": {
    path: "/v1/messages",
    signedIn: { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
    request: {
      ...streamed,
      system: [{ type: "text", text: "Be brief." }],
      messages: [{ role: "user", content: [{ type: "text", text: "Hi" }] }],
      tools: [{ name: "look", description: "Looks", input_schema: tools[0]?.parameters }],
      max_tokens: 100,
    },
    image: { type: "image", source: { type: "base64", media_type: "image/png", data: "aGVsbG8=" } },
    result: (id, content) => ({ type: "tool_result", tool_use_id: id, content }),
    thinks: { thinking: { type: "enabled", budget_tokens: 2048 }, max_tokens: 10_240 },
    thought: { type: "thinking", thinking: "Hm.", signature: "sig" },
    error: (type, message) => ({ type: "error", error: { type, message } }),
  },
  "google-generative-ai": {
    path: "/v1/models/m1:streamGenerateContent?alt=sse",
    signedIn: { "x-goog-api-key": KEY },
    request: {
      systemInstruction: { parts: [{ text: "Be brief." }] },
      contents: [{ role: "user", parts: [{ text: "Hi" }] }],
      tools: [{ functionDeclarations: [{ name: "look", description: "Looks" }] }],
      generationConfig: { maxOutputTokens: 100, temperature: 0.5 },
    },
    image: { inlineData: { mimeType: "image/png", data: "aGVsbG8=" } },
    result: (id, content) => ({ functionResponse: { id, name: "look", response: { name: "look", content } } }),
    thinks: { generationConfig: { thinkingConfig: { includeThoughts: true, thinkingLevel: "low" } } },
    thought: { functionCall: { id: "call_1", name: "look", args: {} }, thoughtSignature: "sig" },
    error: (status, message) => ({ error: { code: 503, status, message } }),
    sendsParsedArguments: true,
  },
  ollama: {
    path: "/api/chat",
    signedIn: { authorization: `Bearer ${KEY}` },
    request: {
      model: "m1",
      stream: true,
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Hi" },
      ],
      tools: [{ type: "function", function: tools[0] }],
      options: { num_predict: 100, temperature: 0.5 },
    },
    image: { images: ["aGVsbG8="] },
    result: (id, content) => ({ role: "tool", tool_call_id: id, tool_name: "look", content }),
    thinks: { think: true },
    thought: { role: "assistant", thinking: "Hm." },
    error: (_type, error) => ({ error }),
    sendsParsedArguments: true,
    countsNoCache: true,
  },
};

const within = (value: any): any[] =>
  typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(within)] : [];
const expectWithin = (body: unknown, part: object) =>
  expect(within(body)).toContainEqual(expect.objectContaining(part));

describe.each(Object.entries(vendors))("%s", (api: any, vendor) => {
  const start = async (script: Script, options: any = {}) => {
    const model = await scriptedModel(script, { api, ...options });
    return { model, ...(await startModels(model.config)) };
  };

  it("sends the vendor's own request", async () => {
    const { model, complete } = await start(["Ok"], { provider: { apiKey: KEY, headers: { "X-Team": "blue" } } });
    await complete({ systemPrompt: "Be brief.", tools, maxTokens: 100, temperature: 0.5 });
    expect(model.heads[0]).toMatchObject({ url: vendor.path, headers: { ...vendor.signedIn, "x-team": "blue" } });
    expect(model.requests[0]).toMatchObject(vendor.request);
  });

  it("sends no key to a keyless endpoint, takes nothing from process.env, and prints nothing", async () => {
    const names = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_GENERATIVE_AI_API_KEY"];
    for (const name of names) vi.stubEnv(name, KEY);
    const spies = [vi.spyOn(console, "warn"), vi.spyOn(console, "log"), vi.spyOn(process, "emitWarning")];
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    const { model, complete } = await start(["Ok"], { model: { reasoning: true } });
    await complete({ thinking: "high", temperature: 2 });
    expect(Object.keys(model.heads[0]?.headers ?? {}).filter((name) => /auth|key/.test(name))).toEqual([]);
    for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  });

  it("tells text before the answer has ended, and counts tokens and cost", async () => {
    const heard = signal();
    const deltas: string[] = [];
    const cacheRead = vendor.countsNoCache ? 0 : 2000;
    const usage = { input: 1000, output: 500, cacheRead };
    const cost = { input: 2, output: 10, cacheRead: 1 };
    const { complete } = await start([{ text: ["Hé", "llo"], usage, hold: heard.fired }], { model: { cost } });
    const answer = await complete({}, { onDelta: (_kind, delta) => deltas.push(delta) === 2 && heard.fire() });
    expect(deltas).toEqual(["Hé", "llo"]);
    expect(answer).toMatchObject({ content: [{ type: "text", text: "Héllo" }], api, provider: "mock", model: "m1" });
    expect(answer).toMatchObject({ stopReason: "stop", usage: { ...usage, totalTokens: 1500 + cacheRead } });
    expect(answer.usage.cost.total).toBeCloseTo(0.007 + cacheRead / 1e6, 9);
  });

  it("calls tools, and sends their results back, empty ones too", async () => {
    const toolCalls = [
      { name: "look", arguments: { q: "a" } },
      { name: "look", arguments: "" },
    ];
    const { model, complete } = await start([{ text: "So.", toolCalls }, "Done"]);
    const answer = await complete({ tools });
    expect(answer.stopReason).toBe("toolUse");
    expect(answer.content).toEqual([
      { type: "text", text: "So." },
      { type: "toolCall", id: "call_1", name: "look", arguments: { q: "a" } },
      { type: "toolCall", id: "call_2", name: "look", arguments: {} },
    ]);
    const results = [result("call_1", [{ type: "text", text: "seen" }]), result("call_2")];
    await complete({ tools, messages: [user("Hi"), answer, ...results] });
    expectWithin(model.requests[1], vendor.result("call_1", "seen"));
    expectWithin(model.requests[1], vendor.result("call_2", "(no output)"));
  });

  const unreadable: [json: string, cut: boolean, why: string][] = [
    ["[1]", false, "not a JSON object"],
    ["{q: oops}", false, "not valid JSON"],
    ['{"q":1}{"q":2}', false, "not valid JSON"],
    ['{"q":"lon', true, "cut off"],
  ];

  // Arguments that come as a value, and not as text, cannot be bad JSON.
  it.each(unreadable.slice(0, vendor.sendsParsedArguments ? 1 : undefined))(
    "marks the arguments %s as unreadable",
    async (json, cut, why) => {
      const { complete } = await start([{ toolCalls: [{ name: "look", arguments: json }], cut }]);
      const { content } = await complete({ tools });
      expect(content).toMatchObject([{ name: "look", arguments: {}, unreadable: expect.stringContaining(why) }]);
    },
  );

  it("mends ids that are missing or repeated", async () => {
    const toolCalls = [undefined, "x", "x", "old"].map((id, q) => ({ id, name: "look", arguments: { q } }));
    const { complete } = await start([{ toolCalls }]);
    const { content } = await complete({ tools, messages: [user("Hi"), calling("old"), result("old")] });
    expect(content.map((call) => call.arguments.q)).toEqual([0, 1, 2, 3]);
    expect(new Set(["", "old", ...content.map(({ id }) => id)]).size).toBe(6);
  });

  it("says when the output limit cut the answer", async () => {
    const { complete } = await start([{ text: "Lon", cut: true }]);
    expect(await complete()).toMatchObject({ stopReason: "length", content: [{ text: "Lon" }] });
  });

  const withImages = [[user([image])], [user("Hi"), calling("a", "b"), result("a", [image]), result("b")]];

  it.each(withImages.map((messages) => [messages.at(-1).role, messages]))(
    "sends an image of a %s",
    async (_, messages) => {
      const { model, complete } = await start(["Ok"]);
      await complete({ tools, messages });
      expectWithin(model.requests[0], vendor.image);
    },
  );

  it("puts a note in the place of an image for a text-only model", async () => {
    const { model, complete } = await start(["Ok"], { model: { input: ["text"] } });
    await complete({ tools, messages: withImages.flat() });
    const sent = JSON.stringify(model.requests[0]);
    expect(sent).not.toContain(image.data);
    expect(sent.match(/An image is left out/g)).toHaveLength(2);
  });

  it("thinks, and sends its thinking back to the same model only", async () => {
    const said = { thinking: "Hm.", signature: "sig", toolCalls: [{ name: "look" }] };
    const { model, complete } = await start([said, "Ok", "Ok"], { model: { reasoning: true } });
    const told: string[][] = [];
    const answer = await complete({ tools, thinking: "low" }, { onDelta: (...delta) => told.push(delta) });
    expect(told).toEqual([["thinking", "Hm."]]);
    expect(model.requests[0]).toMatchObject(vendor.thinks);
    for (const provider of ["mock", "another"]) {
      await complete({ tools, thinking: "low", messages: [user("Hi"), { ...answer, provider }, result("call_1")] });
    }
    expectWithin(model.requests[1], vendor.thought);
    expect(JSON.stringify(model.requests[2])).not.toMatch(/Hm\.|"sig"/);
  });

  it("renames the calls of another provider's history, with their results", async () => {
    const { model, complete } = await start(["Ok"]);
    const id = `call|${"x".repeat(400)}`;
    await complete({ tools, messages: [user("Hi"), calling(id), result(id)] });
    expect(JSON.stringify(model.requests[0]).match(/call00000|xxx/g)).toEqual(["call00000", "call00000"]);
  });

  it("reads a server that ignores stream, and asks it only once", async () => {
    const { model, complete } = await start([
      { text: "Hi", toolCalls: [{ name: "look", arguments: { q: 1 } }], whole: true },
    ]);
    const told: string[] = [];
    const answer = await complete({ tools }, { onDelta: (_kind, delta) => told.push(delta) });
    expect(answer).toMatchObject({ content: [{ text: "Hi" }, { arguments: { q: 1 } }], usage: { totalTokens: 15 } });
    expect([told, model.requests.length]).toEqual([["Hi"], 1]);
  });

  it.each([
    ["ends early", { text: "Hal", end: [] }],
    ["loses its connection", { text: "Hal", end: "reset" }],
    ["holds what is not JSON", { text: "Hal", end: ["{oops"] }],
    ["is empty", { status: 200, body: "" }],
    ["is a web page", { status: 200, body: "<html>" }],
    ["is other JSON", { status: 200, body: { ok: true } }],
  ])("fails on an answer that %s", async (_, answer: any) => {
    const { complete } = await start([answer]);
    expect(await refusal(complete())).toMatchObject({ code: "model_answer_broken" });
  });

  it.each([
    ["overloaded_error", "Overloaded", "model_unavailable"],
    ["invalid_request_error", "Your input exceeds the context window of this model.", "model_context_full"],
  ])("reads %s inside a stream, at its start or later", async (type, message, code) => {
    const end = [vendor.error(type, message)];
    const { complete } = await start([
      { status: 200, body: eventStream(end, api) },
      { text: "Hal", end },
    ]);
    for (const _ of ["start", "later"]) {
      expect(await refusal(complete())).toMatchObject({ code, message: expect.stringContaining(`: ${message}`) });
    }
  });

  it("closes the connection when it is interrupted, and reports that", async () => {
    const { model, complete } = await start([{ text: "Hal", hold: signal().fired }]);
    const controller = new AbortController();
    const report = signal();
    const onDelta = () => queueMicrotask(() => controller.abort());
    await refusal(complete({}, { signal: controller.signal, onDelta, onRequest: () => report.fire }));
    await model.heads[0]?.closed;
    expect(await report.fired).toMatchObject({ outcome: "error", failureKind: "aborted" });
  });

  it("gives up on a stream that falls silent, counting from its last byte", async () => {
    const [answer, heard] = [signal(), signal()];
    const { model, complete, pass } = await start([answer.fired], { provider: { timeoutSeconds: 10 } });
    const report = signal();
    const failure = refusal(complete({}, { onDelta: heard.fire, onRequest: () => report.fire }));
    await model.request(1);
    await pass(9000);
    answer.fire({ text: "Hal", hold: signal().fired });
    await heard.fired;
    await pass(10_000);
    expect(await failure).toMatchObject({ code: "model_stalled" });
    expect(await report.fired).toMatchObject({ durationMs: 19_000, timeToFirstByteMs: 9000, failureKind: "timeout" });
    await model.heads[0]?.closed;
  });

  /** One request on the port itself, as a plugin's stream wrapper makes it. */
  const callDirectly = async (script: Script, hooks: object) => {
    const model = await scriptedModel(script, { api, model: { params: { extra_body: { extra: { a: 1 } } } } });
    const route = Either.getOrThrow(routeOf(model.config, "mock", "m1"));
    const call = {
      route,
      credentials: { headers: {} },
      request: { messages: [user("Hi")] },
      onDelta() {},
      onBytes() {},
    };
    const send = Effect.flatMap(ModelApis, (apis) =>
      Effect.flatMap(apis.get(api) as any, (it: any) => it({ ...call, ...hooks })),
    );
    return {
      model,
      route,
      outcome: await Effect.runPromise(Effect.either(Effect.provide(send, modelApisLayer)) as any),
    };
  };

  it("lets a wrapper change or replace the body, and see the response", async () => {
    const onResponse = vi.fn();
    const changed = await callDirectly(["Ok"], { onPayload: (body) => void body.extra.a++, onResponse });
    expect([changed.model.requests[0].extra, changed.route.params.extra_body]).toEqual([{ a: 2 }, { extra: { a: 1 } }]);
    const refused = { status: 429, headers: { "x-left": "0" } };
    const replaced = await callDirectly([refused], { onPayload: async () => ({ other: true }), onResponse });
    expect(replaced.model.requests).toEqual([{ other: true }]);
    expect(onResponse.mock.calls).toMatchObject([[{ status: 200 }], [refused]]);
  });

  it.each(["onPayload", "onResponse"])("fails for good when a wrapper's %s throws", async (hook) => {
    const { outcome } = await callDirectly(["Ok"], { [hook]: () => Promise.reject(new Error("No.")) });
    expect(outcome).toMatchObject({ left: { kind: "refused", detail: expect.stringContaining("No.") } });
  });

  it("keeps a key that the provider echoes out of errors and logs", async () => {
    const echo = (status) => ({ status, headers: { "retry-after": "0" }, body: vendor.error("x", `Bad key ${KEY}`) });
    const { complete, logs } = await start([echo(500), echo(401)], { provider: { apiKey: KEY, maxRetries: 1 } });
    const error = await refusal(complete());
    expect(error).toMatchObject({ code: "model_auth_failed", fix: expect.stringContaining("mock.apiKey") });
    expect(JSON.stringify(logs)).toContain("Bad key");
    expect(JSON.stringify([error, error.message, logs])).not.toContain(KEY);
  });
});
