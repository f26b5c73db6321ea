import { describe, expect, it, vi } from "vitest";
import * as llm from "../../src/adapters/plugin-sdk/llm.js";
import * as simple from "../../src/adapters/plugin-sdk/simple-completion-runtime.js";
import { chatting } from "../chat/support.js";
import { echoTool, inline, refusal, startHost } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { startModels } from "./support.js";

const KEY = "sk-acme-0123456789";
const env = { ACME_API_KEY: KEY };

const acme = (members: any, manifest = {}) =>
  inline("acme", (api) => api.registerProvider({ id: "acme", label: "Acme", auth: [], ...members }), manifest);
const offering = (baseUrl: string, models: any[] = [{ id: "m1" }]) => ({
  run: () => ({ provider: { baseUrl, models } }),
});
const using = (model: unknown = "acme/m1", providers = {}) => ({
  agents: { defaults: { model } },
  models: { providers },
});
const said = (text: string, more = {}): any => ({ content: [{ type: "text", text }], stopReason: "stop", ...more });
const never = () => new Promise(() => {});

/** A provider with no address, whose transport is `play`. */
const transport = (play: (events: any, ...call: any[]) => unknown, more = {}) =>
  acme({
    createStreamFn:
      () =>
      (...call) => {
        const events = llm.createAssistantMessageEventStream();
        play(events, ...call);
        return events;
      },
    ...more,
  });

describe("catalogs", () => {
  it("a plugin's provider serves a turn: it loads when wanted, and its catalog gets the key and runs once", async () => {
    const model = await scriptedModel(["One", "Two"]);
    const run = vi.fn((context) => ({
      provider: { baseUrl: model.baseUrl, ...context.resolveProviderApiKey(), models: [{ id: "m1", maxTokens: 77 }] },
    }));
    const register = vi.fn((api) => api.registerProvider({ id: "acme", auth: [], aliases: ["ac"], catalog: { run } }));
    const plugins = [inline("acme", register, { providers: ["acme"], activation: { onStartup: false } })];
    const host = await startHost({ config: using("ac/m1"), plugins, env });
    expect(register).not.toHaveBeenCalled();
    expect([(await host.chat.send("Hi")).text, (await host.chat.send("Again")).text]).toEqual(["One", "Two"]);
    expect(run).toHaveBeenCalledOnce();
    expect(run.mock.results[0].value.provider.apiKey).toBe(KEY);
    expect([model.heads[0].headers.authorization, model.requests[0].max_tokens]).toEqual([`Bearer ${KEY}`, 77]);
    expect((await host.chat.history()).at(-1)).toMatchObject({ provider: "acme", model: "m1" });
  });

  it("a waiting plugin can ask another's provider while it starts, and each loads once", async () => {
    const model = await scriptedModel(["Ready"]);
    const waits = { activation: { onStartup: false } };
    const register = vi.fn((api) => api.registerProvider({ id: "acme", auth: [], catalog: offering(model.baseUrl) }));
    const heard: string[] = [];
    const asker = (api) => {
      api.registerTool(echoTool("a"));
      const messages = [{ role: "user", content: "Hi" }];
      api.registerService({
        id: "s",
        start: async () => heard.push((await api.runtime.llm.complete({ messages })).text),
      });
    };
    const plugins = [
      inline("acme", register, { ...waits, providers: ["acme"] }),
      inline("asker", asker, { ...waits, contracts: { tools: ["a"] } }),
    ];
    const host = await startHost({ config: using(), plugins });
    await Promise.all([host.tools.invoke("a", {}), host.tools.invoke("a", {})]);
    expect([heard, register.mock.calls.length]).toEqual([["Ready"], 1]);
  });

  it("the config wins over a manifest, whose vendor is then not asked with the proxy's key", async () => {
    const run = vi.fn();
    const row = { id: "a-1", reasoning: true, contextWindow: 5000, maxTokens: -1, baseUrl: "https://acme.invalid/b" };
    const manifest = {
      providers: ["acme"],
      modelSupport: { modelPrefixes: ["a-"] },
      modelIdNormalization: { providers: { acme: { aliases: { "A-Old": "a-1" } } } },
      modelCatalog: { providers: { acme: { baseUrl: "https://acme.invalid", models: [row] } } },
    };
    const own = { baseUrl: "http://127.0.0.1:1/v1", models: [{ id: "a-1", contextWindow: 9000 }] };
    const models = await startModels(using("a-old", { acme: own }), {
      plugins: [acme({ catalog: { run } }, manifest)],
    });
    expect(await models.resolve()).toMatchObject([
      { provider: "acme", id: "a-1", baseUrl: own.baseUrl, contextWindow: 9000, reasoning: true, maxTokens: 8192 },
    ]);
    expect(run).not.toHaveBeenCalled();
  });

  it("the later order wins, and legacy and paired catalogs serve with their own key", async () => {
    const model = await scriptedModel(["Hi"]);
    const pair = (baseUrl) => () => ({ providers: { twin: { baseUrl, apiKey: "from-catalog" } } });
    const plugin = inline("p", (api) => {
      api.registerProvider({ id: "a", discovery: { order: "late", run: pair(model.baseUrl) } });
      api.registerProvider({ id: "b", catalog: { order: "simple", run: pair("http://127.0.0.1:1") } });
      api.registerProvider({ id: "old", models: { baseUrl: "http://127.0.0.1:2", models: [{ id: "m", name: "M" }] } });
    });
    const models = await startModels(using("twin/m"), { plugins: [plugin] });
    await models.complete();
    expect(model.heads[0].headers.authorization).toBe("Bearer from-catalog");
    expect(await models.resolve({ model: "old/m" })).toMatchObject([{ name: "M" }]);
    expect((await refusal(models.resolve({ model: "none/m" }))).message).toContain("a, b, old");
  });

  it("one that hangs costs only its provider, and is asked again a minute later", async () => {
    const run = vi.fn(never);
    const config = using({ primary: "acme/m1", fallbacks: ["openai/x"] });
    const models = await startModels(config, { plugins: [acme({ catalog: { run } })] });
    const chain = models.resolve();
    await vi.waitFor(() => expect(run).toHaveBeenCalled());
    await models.pass(15_000);
    expect(await chain).toMatchObject([{ provider: "openai" }]);
    expect(await refusal(models.resolve({ model: "acme/m2" }))).toMatchObject({ code: "provider_timeout" });
    run.mockImplementation(offering("http://127.0.0.1:1").run as any);
    await models.pass(60_000);
    expect(await models.resolve()).toHaveLength(2);
  });

  it("names the key, the api and the plugin that is missing", async () => {
    const failure = async (plugin) => refusal((await startModels(using(), { plugins: [plugin] })).complete());
    expect(await failure(acme({ envVars: ["ACME_TOKEN"], catalog: { run: () => null } }))).toMatchObject({
      code: "model_key_missing",
      fix: expect.stringContaining("ACME_TOKEN"),
    });
    const catalog = offering("http://127.0.0.1:1", [{ id: "m1", api: "acme-wire" }]);
    for (const wrapStreamFn of [undefined, ({ streamFn }) => streamFn]) {
      expect(await failure(acme({ catalog, wrapStreamFn }))).toMatchObject({
        code: "model_api_unsupported",
        message: expect.stringContaining('"acme-wire"'),
      });
    }
    const broken = inline("broken", () => Promise.reject(new Error("no")), { providers: ["acme"] });
    expect((await failure(broken)).message).toContain('the plugin "broken"');
  });

  it("resolves an unlisted model through the plugin's hooks", async () => {
    let isWarm = false;
    const plugin = acme({
      hookAliases: ["proxy"],
      catalog: offering("http://127.0.0.1:1", [{ id: "m1", contextWindow: 1234 }]),
      normalizeModelId: ({ modelId }) => modelId.toLowerCase(),
      prepareDynamicModel: async () => {
        isWarm = true;
      },
      resolveDynamicModel: ({ modelRegistry, modelId }) =>
        isWarm && { ...modelRegistry.find("acme", "m1"), id: modelId },
      normalizeTransport: ({ baseUrl }) => ({ baseUrl: `${baseUrl}/v2` }),
      normalizeResolvedModel: ({ model }) => ({ ...model, reasoning: true }),
    });
    const models = await startModels(using("acme/NEW", { proxy: { baseUrl: "http://127.0.0.1:2" } }), {
      plugins: [plugin],
    });
    expect(await models.resolve()).toMatchObject([
      { id: "new", contextWindow: 1234, baseUrl: "http://127.0.0.1:1/v2", reasoning: true },
    ]);
    expect(await models.resolve({ model: "proxy/m" })).toMatchObject([
      { provider: "proxy", baseUrl: "http://127.0.0.1:2/v2" },
    ]);
  });

  it("lists providers' models and catalog providers' rows, by view", async () => {
    const plugin = inline("p", (api) => {
      api.registerProvider({ id: "acme", catalog: offering("http://127.0.0.1:1", [{ id: "m1" }, { id: "m2" }]) });
      api.registerProvider({ id: "paid", envVars: ["PAID_KEY"], staticCatalog: offering("https://paid.invalid") });
      api.registerProvider({ id: "bad", catalog: { run: () => Promise.reject(new Error("down")) } });
      api.registerModelCatalogProvider({
        provider: "art",
        kinds: ["image_generation", "text"],
        staticCatalog: () => [
          { kind: "image_generation", model: "brush" },
          { kind: "voice", model: "undeclared" },
          null,
        ],
        liveCatalog: async () => [{ kind: "text", provider: "art", model: "pen", label: "Pen" }],
      });
    });
    const models = await startModels(using(), { plugins: [plugin] });
    const names = async (query) => (await models.list(query)).map(({ provider, id }) => `${provider}/${id}`);
    expect(await names({})).toEqual(["acme/m1", "paid/m1", "acme/m2", "art/pen"]);
    expect(await names({ view: "configured" })).toEqual(["acme/m1", "acme/m2", "art/brush", "art/pen"]);
    expect(await models.list({ view: "all", provider: "art" })).toMatchObject([
      { kind: "image_generation" },
      { name: "Pen" },
    ]);
    expect((await models.list({}))[0]).toMatchObject({ tags: ["default"], local: true, available: true });
  });
});

it("the gateway lists the models for a picker", async () => {
  const user = await (await chatting([], [acme({ catalog: offering("http://127.0.0.1:1") })])).client();
  expect((await user.call("models.list", { includeDetails: true, preparedOnly: true })).payload.models).toMatchObject([
    { provider: "mock", id: "m1", tags: ["default"] },
    { provider: "acme", id: "m1", name: "m1", contextWindow: 200_000 },
  ]);
});

it("the gateway's rows say why a model is unavailable", async () => {
  const user = await (
    await chatting([], [acme({ envVars: ["ACME_KEY"], catalog: offering("http://127.0.0.1:1") })])
  ).client();
  const { models } = (await user.call("models.list", { provider: "acme" })).payload;
  expect(models).toMatchObject([{ available: false, unavailableReason: "missing-auth" }]);
});

it("agents.defaults.contextTokens caps a model's window, and never widens it", async () => {
  const { config } = await scriptedModel([], { contextWindow: 50_000 });
  const windowUnder = async (contextTokens: number) => {
    const models = await startModels({ ...config, agents: { defaults: { model: "mock/m1", contextTokens } } });
    return (await models.resolve())[0].contextWindow;
  };
  expect([await windowUnder(20_000), await windowUnder(90_000)]).toEqual([20_000, 50_000]);
});

it("names the variable that a refused key came from, and the CLI backends for a mistyped provider", async () => {
  const { config } = await scriptedModel([{ status: 401 }]);
  const agents = { defaults: { model: "mock/m1", cliBackends: { "my-cli": { command: "x" } } } };
  const models = await startModels({ ...config, agents }, { env: { MOCK_API_KEY: "not-a-real-key" } });
  await expect(models.complete()).rejects.toMatchObject({ fix: expect.stringContaining("env: MOCK_API_KEY") });
  await expect(models.resolve({ model: "my-cl/m" })).rejects.toThrow("only turns: my-cli.");
});

describe("a request", () => {
  it("passes through the provider's hooks in a turn, and leaves the transcript alone", async () => {
    const model = await scriptedModel([{ thinking: "Hmm", text: ["Hi CO", "RP"] }, "Bye"] as any);
    const plugin = acme({
      catalog: offering(model.baseUrl, [{ id: "m1", reasoning: true }]),
      resolveThinkingProfile: () => ({ levels: [], defaultLevel: "low" }),
      resolveSystemPromptContribution: () => ({ stablePrefix: "Be brief." }),
      buildReplayPolicy: () => ({ dropReasoningFromHistory: true }),
      sanitizeReplayHistory: ({ messages }) => void messages.splice(0, messages.length > 1 ? 1 : 0),
      normalizeToolSchemas: ({ tools }) => tools.map((tool) => ({ ...tool, parameters: { title: "Plain" } })),
      prepareExtraParams: ({ extraParams }) => ({ ...extraParams, temperature: 0.25 }),
      resolveTransportTurnState: ({ turnId }) => ({ headers: { "x-turn": turnId } }),
      textTransforms: { input: [{ from: /Acme/g, to: "CORP" }], output: [{ from: /CORP/g, to: "Acme" }] },
    });
    const host = await startHost({ config: using(), plugins: [plugin], tools: [echoTool("echo")] });
    const { text, runId } = await host.chat.send("I am Acme");
    await host.chat.send("More");
    const [first, second] = model.requests;
    expect([text, model.heads[0].headers["x-turn"]]).toEqual(["Hi Acme", runId]);
    expect(first).toMatchObject({ temperature: 0.25, reasoning_effort: "low" });
    expect(first.messages.map(({ content }) => content)).toEqual([expect.stringMatching(/Be brief\.$/), "I am CORP"]);
    expect(first.tools[0].function.parameters.title).toBe("Plain");
    expect(second.messages.slice(1)).toEqual([
      { role: "assistant", content: "Hi CORP" },
      { role: "user", content: "More" },
    ]);
    expect(await host.chat.history()).toHaveLength(4);
  });

  it("is changed by a wrapper, whose base streams, and is retried as the provider asks", async () => {
    const answer = { text: ["A", "B"], toolCalls: [{ name: "t", arguments: { a: 1 } }] };
    const model = await scriptedModel([{ status: 429, headers: { "retry-after-ms": "0" } }, answer]);
    const seen: string[] = [];
    const wrapStreamFn =
      ({ streamFn }) =>
      (given, context, options) => {
        const inner = streamFn(
          { ...given, id: "wire-id" },
          { ...context, systemPrompt: "Wrapped" },
          { ...options, apiKey: "other", headers: { "X-Acme": "2" }, onPayload: (body) => ({ ...body, extra: 1 }) },
        );
        const outer = llm.createAssistantMessageEventStream();
        void (async () => {
          for await (const event of inner) {
            outer.push(event);
            seen.push(event.type);
          }
        })();
        return outer;
      };
    const models = await startModels(using(), { plugins: [acme({ catalog: offering(model.baseUrl), wrapStreamFn })] });
    const deltas: string[] = [];
    expect(await models.complete({}, { onDelta: (_kind, delta) => deltas.push(delta) })).toMatchObject({
      model: "m1",
      stopReason: "toolUse",
      content: [{ text: "AB" }, { name: "t", arguments: { a: 1 } }],
    });
    expect(deltas).toEqual(["A", "B"]);
    expect(seen.join(" ")).toBe(
      "error start text_start text_delta text_delta text_end toolcall_start toolcall_delta toolcall_end done",
    );
    expect(model.requests[1]).toMatchObject({ model: "wire-id", extra: 1, messages: [{ content: "Wrapped" }, {}] });
    expect(model.heads[1].headers).toMatchObject({ authorization: "Bearer other", "x-acme": "2" });
  });

  it("is not retried for a bug in the plugin, which is named as one", async () => {
    const stream = vi.fn((model) => model.absent.member);
    const plugin = acme({ catalog: offering("http://127.0.0.1:1"), createStreamFn: () => stream });
    const models = await startModels(using(), { plugins: [plugin] });
    expect((await refusal(models.complete())).code).toBe("provider_failed");
    expect(stream).toHaveBeenCalledOnce();
  });

  it("is closed by an abort, though the wrapper drops the signal", async () => {
    const model = await scriptedModel([{ text: "A", hold: never() }]);
    const wrapStreamFn = (context) => (given, asked) => context.streamFn(given, asked);
    const models = await startModels(using(), { plugins: [acme({ catalog: offering(model.baseUrl), wrapStreamFn })] });
    const stop = new AbortController();
    await refusal(models.complete({}, { signal: stop.signal, onDelta: () => stop.abort() }));
    await model.heads[0].closed;
  });

  it("fails as the plugin classes the error, and never shows the key", async () => {
    const model = await scriptedModel(["too big", `no funds on ${KEY}`].map((body) => ({ status: 400, body })));
    const plugin = acme({
      catalog: offering(model.baseUrl),
      matchesContextOverflowError: ({ errorMessage }) => errorMessage.includes("too big"),
      classifyFailoverReason: () => "billing",
    });
    const models = await startModels(using(), { plugins: [plugin], env });
    expect((await refusal(models.complete())).code).toBe("model_context_full");
    const error = await refusal(models.complete());
    expect([error.code, error.message.includes("no funds"), error.message.includes(KEY)]).toEqual([
      "model_billing",
      true,
      false,
    ]);
  });
});

describe("a plugin's own transport", () => {
  it("answers with no address and any api", async () => {
    const plugin = transport((events, model, { messages }, { apiKey }) => {
      const text = `${model.id} ${messages[0].content[0].text} ${apiKey === KEY}`;
      events.push({ type: "done", message: said(text, { usage: { input: 3, output: "many" } }) });
    });
    const models = await startModels(using("acme/m1", { acme: { api: "acme-wire" } }), { plugins: [plugin], env });
    const onDelta = vi.fn();
    expect(await models.complete({}, { onDelta })).toMatchObject({ api: "acme-wire", usage: { totalTokens: 3 } });
    expect(onDelta.mock.calls).toEqual([["text", "m1 Hi true"]]);
  });

  it.each([
    ["model_auth_failed", (events) => events.push({ type: "error", error: { errorMessage: `401 bad ${KEY}` } })],
    ["model_answer_broken", (events) => events.end({})],
    ["model_unavailable", (events) => events.end()],
    [
      "model_rate_limited",
      () => {
        throw Object.assign(new Error(KEY), { status: 429 });
      },
    ],
  ])("fails with %s, and falls back", async (code, play) => {
    const model = await scriptedModel(["Saved"]);
    const config = using(
      { primary: "acme/m1", fallbacks: ["mock/m1"] },
      { acme: { maxRetries: 0 }, mock: model.provider },
    );
    const models = await startModels(config, { plugins: [transport(play)], env });
    expect((await models.complete()).provider).toBe("mock");
    expect(models.logs.map(({ diagnostic }) => diagnostic?.code)).toContain(code);
    expect(JSON.stringify(models.logs)).not.toContain(KEY);
  });

  it("is aborted when it falls silent", async () => {
    let signal: AbortSignal | undefined;
    const plugin = transport((_events, _model, _context, options) => ({ signal } = options));
    const models = await startModels(using(), { plugins: [plugin] });
    const failure = refusal(models.complete());
    await vi.waitFor(() => expect(signal).toBeDefined());
    await models.pass(300_000);
    expect([(await failure).code, signal?.aborted]).toEqual(["model_stalled", true]);
  });

  it("may hand over to the SDK's streamSimple", async () => {
    const model = await scriptedModel(["Handed"]);
    const createStreamFn = () => (given, context, options) =>
      llm.streamSimple({ ...given, api: "openai-completions", baseUrl: model.baseUrl }, context, options);
    const models = await startModels(using(), { plugins: [acme({ createStreamFn })], env });
    expect((await models.complete()).content).toEqual([{ type: "text", text: "Handed" }]);
    expect(model.heads[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });
});

it("a service that is starting reaches a waiting provider, through api.runtime and the SDK", async () => {
  const model = await scriptedModel(["One", "Two", "Three"]);
  const answers: unknown[] = [];
  const start = async (api) => {
    const context: any = { messages: [{ role: "user", content: "Hi" }] };
    answers.push((await api.runtime.llm.complete(context)).text);
    const prepared: any = await simple.prepareSimpleCompletionModelForAgent({ agentId: "main" });
    const answer = await simple.completeWithPreparedSimpleCompletionModel({ ...prepared, context });
    answers.push(simple.extractAssistantText(answer), prepared.auth.apiKey);
    answers.push(simple.extractAssistantText(await llm.completeSimple(prepared.model, context)));
    answers.push((await llm.complete({ ...prepared.model, api: "other" }, context)).errorMessage);
    answers.push(await simple.prepareSimpleCompletionModel({ provider: "none", modelId: "m" }));
  };
  const plugins = [
    inline("user", (api) => api.registerService({ id: "s", start: () => start(api) })),
    acme({ catalog: offering(model.baseUrl) }, { providers: ["acme"], activation: { onStartup: false } }),
  ];
  await startHost({ config: using(), plugins, env });
  const [lacks, unknown] = [expect.stringContaining('"other"'), { error: expect.stringContaining('"none"') }];
  expect(answers).toEqual(["One", "Two", KEY, "Three", lacks, unknown]);
  expect(model.heads[2].headers.authorization).toBe(`Bearer ${KEY}`);
});
