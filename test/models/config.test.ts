import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { scratch } from "../support/scratch.js";
import { startModels, user } from "./support.js";

const KEY = "a-key-of-the-provider";
const local = { baseUrl: "http://127.0.0.1:1/v1", models: [{ id: "org/small" }, { id: "big" }] };

describe("choosing a model", () => {
  const config = {
    models: { providers: { Local: local } },
    agents: {
      defaults: {
        model: { primary: "fast", fallbacks: ["local/big", "local/org/small", "gone/x"] },
        models: { "local/org/small": { alias: "Fast" } },
      },
      entries: {
        main: {},
        strict: { model: "local/big" },
        own: { model: { fallbacks: ["anthropic/c"] }, modelPolicy: { allow: ["openai/*"] } },
      },
    },
  };

  it.each([
    [{}, ["local/org/small", "local/big"]],
    [{ agentId: "strict" }, ["local/big"]],
    [{ agentId: "own" }, ["local/org/small", "anthropic/c"]],
    [{ agentId: "own", model: "openai/g" }, ["openai/g"]],
    [{ model: "FAST" }, ["local/org/small", "local/big"]],
    [{ model: "big" }, ["local/big"]],
    [{ model: "unlisted" }, ["local/unlisted"]],
    [{ provider: "openai", model: "a/b" }, ["openai/a/b"]],
  ])("%j gives %j", async (choice, refs) => {
    const { resolve } = await startModels(config);
    expect((await resolve(choice)).map(({ provider, id }) => `${provider}/${id}`)).toEqual(refs);
  });

  it("refuses a choice outside the agent's policy", async () => {
    const { resolve } = await startModels(config);
    expect(await refusal(resolve({ agentId: "own", model: "big" }))).toMatchObject({ code: "model_not_allowed" });
  });

  it("knows the two vendors without a provider's config", async () => {
    const { resolve } = await startModels({});
    expect(await resolve({ model: "openai/g" })).toMatchObject([
      { api: "openai-responses", baseUrl: "https://api.openai.com/v1" },
    ]);
    expect(await resolve({ model: "anthropic/c" })).toMatchObject([
      { api: "anthropic-messages", baseUrl: "https://api.anthropic.com" },
    ]);
  });
});

it.each([
  [undefined, {}, "model_not_configured", "agents.defaults.model"],
  [7, {}, "model_config_invalid", "agents.defaults.model must be"],
  ["nobody/m", {}, "model_unknown", "models.providers.nobody"],
  ["p/m", { baseUrl: "localhost:1" }, "model_config_invalid", "models.providers.p.baseUrl"],
  ["p/m", { models: [{ id: "m", contextWindow: "big" }] }, "model_config_invalid", "p.models[0].contextWindow"],
  ["p/m", { api: "bedrock-converse-stream" }, "model_api_unsupported", '"bedrock-converse-stream"'],
  ["p/m", { apiKey: `\${UNSET}` }, "model_key_missing", "Set UNSET"],
  ["p/m", { apiKey: { source: "env", id: "UNSET" } }, "model_key_missing", "Set UNSET"],
  ["p/m", { apiKey: "two\nlines" }, "model_config_invalid", "p.apiKey"],
])("a host with the model %j of %j starts, and a call fails with %s", async (model, provider, code, words) => {
  const { baseUrl, requests } = await scriptedModel([]);
  const providers = { p: { baseUrl, ...provider }, unused: { models: 7, auth: "aws-sdk" } };
  const { complete } = await startModels({ models: { mode: "merge", providers }, agents: { defaults: { model } } });
  const error = await refusal(complete());
  expect([error.code, `${error.message} ${error.fix}`, requests]).toEqual([code, expect.stringContaining(words), []]);
});

describe("a key", () => {
  it.each([KEY, `\${MY_KEY}`, "$MY_KEY", "MY_KEY", { source: "env", id: "MY_KEY" }])("may be %j", async (apiKey) => {
    const model = await scriptedModel(["Ok"], { provider: { apiKey } });
    await (await startModels(model.config, { env: { MY_KEY: `${KEY}\n` } })).complete();
    expect(model.heads[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
  });

  it.each([
    ["openai", "openai-responses", "authorization"],
    ["anthropic", "anthropic-messages", "x-api-key"],
  ])("of %s comes from its variable", async (id, api: any, header) => {
    const { baseUrl, heads } = await scriptedModel(["Ok"], { api });
    const config = { models: { providers: { [id]: { baseUrl } } }, agents: { defaults: { model: `${id}/m` } } };
    await (await startModels(config, { env: { [`${id.toUpperCase()}_API_KEY`]: KEY } })).complete();
    expect(heads[0]?.headers[header]).toContain(KEY);
  });

  it("in a file is read once, and again after it has been refused", async () => {
    const path = join(scratch(), "key");
    writeFileSync(path, "the-old-key", { mode: 0o600 });
    const apiKey = { source: "file", provider: "f", id: "value" };
    const model = await scriptedModel(["Ok", { status: 401 }, "Ok"], { provider: { apiKey } });
    const secrets = { providers: { f: { source: "file", path, mode: "singleValue" } } };
    const { complete } = await startModels({ ...model.config, secrets });
    await complete();
    writeFileSync(path, "the-new-key");
    await refusal(complete());
    await complete();
    expect(model.heads.map(({ headers }) => headers.authorization?.slice(11, 14))).toEqual(["old", "old", "new"]);
  });
});

describe("a model's settings shape the request", () => {
  const sent = async (options: any, request: any = {}, defaults = {}) => {
    const model = await scriptedModel(["Ok"], options);
    await (await startModels({ ...model.config, agents: { defaults: { model: "mock/m1", ...defaults } } })).complete(
      request,
    );
    return { body: model.requests[0], headers: model.heads[0]?.headers };
  };

  it("params, from the provider's to the caller's", async () => {
    const provider = { params: { temperature: 1, topP: 0.9, extra_body: { top_k: 3 } }, maxTokens: 50 };
    const { body } = await sent(
      { provider },
      { maxTokens: 99 },
      { models: { "mock/m1": { params: { temperature: 0.1 } } } },
    );
    expect(body).toMatchObject({ temperature: 0.1, top_p: 0.9, top_k: 3, max_tokens: 50 });
  });

  it("compat flags", async () => {
    const compat = {
      ...{ supportsTools: false, supportsUsageInStreaming: false, supportsTemperature: false },
      ...{ supportsDeveloperRole: true, maxTokensField: "max_completion_tokens", reasoningEffortMap: { low: "lo" } },
      ...{ requiresToolResultName: true, requiresAssistantAfterToolResult: true, requiresMistralToolIds: true },
      requiresStringContent: true,
    };
    const messages = [
      { role: "assistant", content: [{ type: "toolCall", id: "a", name: "t", arguments: {} }] },
      { role: "toolResult", toolCallId: "a", toolName: "t", content: [] },
      user("Hi"),
    ];
    const tools = [{ name: "t", parameters: {} }];
    const request = { systemPrompt: "S", messages, tools, maxTokens: 5, temperature: 1, thinking: "low" };
    expect((await sent({ model: { compat, reasoning: true } }, request)).body).toEqual({
      ...{ model: "m1", stream: true, max_completion_tokens: 5, reasoning_effort: "lo" },
      messages: [
        { role: "developer", content: "S" },
        { role: "assistant", content: "", tool_calls: [expect.objectContaining({ id: "call00000" })] },
        { role: "tool", name: "t", tool_call_id: "call00000", content: "(no output)" },
        { role: "assistant", content: "Noted." },
        { role: "user", content: "Hi" },
      ],
    });
  });

  it("Anthropic's bearer token, cache marks and thinking budget", async () => {
    const provider = { apiKey: KEY, authHeader: true, params: { cacheRetention: "long" } };
    const options = { api: "anthropic-messages", provider, model: { reasoning: true, maxTokens: 4096 } };
    const { body, headers } = await sent(options, { systemPrompt: "S", thinking: "high" });
    const mark = { cache_control: { type: "ephemeral", ttl: "1h" } };
    expect([headers?.authorization, headers?.["x-api-key"]]).toEqual([`Bearer ${KEY}`, undefined]);
    expect(body).toMatchObject({ system: [mark], messages: [{ content: [mark] }] });
    expect(body).toMatchObject({ max_tokens: 4096, thinking: { budget_tokens: 3072 } });
  });

  it.each([
    ["claude-opus-4-7", "adaptive", { effort: "medium" }],
    ["claude-sonnet-4-5-20250929", "enabled", undefined],
    ["claude-sonnet-4-20250514", "enabled", undefined],
  ])("the thinking of %s is %s", async (id, type, output) => {
    const options = { api: "anthropic-messages", model: { id, reasoning: true } };
    const { body } = await sent(options, { thinking: "medium" }, { model: `mock/${id}` });
    expect([body.thinking.type, body.output_config, body.max_tokens]).toEqual([type, output, 16_384]);
  });
});
