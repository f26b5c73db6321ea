import { describe, expect, it } from "vitest";
import { signal } from "../http/support.js";
import { inline, refusal, startHost } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";

const messages = [{ role: "user", content: "Hi" }];

const start = async (script: Script, llm?: object, env = {}) => {
  const model = await scriptedModel(script, { model: { cost: { input: 1000 } } });
  const agents = {
    defaults: { model: { primary: "mock/m1", fallbacks: ["mock/m2"] }, models: { "mock/m3": { alias: "dear" } } },
    entries: { main: {}, other: { model: "mock/m4" } },
  };
  let runtime: any;
  const plugin = inline("asker", (api) => {
    runtime = api.runtime;
  });
  const config = { ...model.config, agents, plugins: { entries: { asker: { llm } } } };
  const host = await startHost({ config, plugins: [plugin], env });
  // Spreading the runtime would load its lazy namespaces, from source.
  return { model, host, llm: runtime.llm, modelAuth: runtime.modelAuth };
};

describe("llm.complete", () => {
  it("asks the default agent's model", async () => {
    const { model, llm } = await start(["Hello"]);
    const said = [{ role: "system", content: "B" }, ...messages, { role: "assistant", content: "So?" }, ...messages];
    const schema = { type: "object" };
    const responseFormat = { type: "json_schema", json_schema: { name: "n", schema } };
    expect(
      await llm.complete({ systemPrompt: "A", messages: said, maxTokens: 9, purpose: "p", responseFormat }),
    ).toMatchObject({
      ...{ text: "Hello", provider: "mock", model: "m1", agentId: "main", stopReason: "stop" },
      usage: { inputTokens: 10, outputTokens: 5, totalTokens: 15, costUsd: 0.01 },
      audit: { caller: { kind: "plugin", id: "asker" }, purpose: "p" },
    });
    expect(model.requests[0]).toMatchObject({
      max_tokens: 9,
      messages: [{ role: "system", content: "A\n\nB" }, ...said.slice(1)],
      response_format: { type: "json_schema", json_schema: { schema, strict: false } },
    });
  });

  it.each([
    [undefined, { model: "mock/m2" }, "allowModelOverride"],
    [undefined, { agentId: "other" }, "allowAgentIdOverride"],
    [{ allowedModels: ["*"] }, { model: "mock/m2" }, "allowModelOverride"],
    [{ allowModelOverride: true, allowedModels: ["mock/m2", "dear"] }, { model: "dear" }, "allowedModels"],
    [{ allowModelOverride: true, allowedModels: [] }, { model: "mock/m2" }, "allowedModels"],
    [{ allowedCompletionModels: ["mock/m2"] }, {}, "allowedCompletionModels"],
  ])("with the grants %j refuses %j", async (grants, params, key) => {
    const { model, llm } = await start([], grants);
    const message = expect.stringContaining(`plugins.entries.asker.llm.${key}`);
    expect(await refusal(llm.complete({ messages, ...params }))).toMatchObject({ code: "model_not_granted", message });
    expect(model.requests).toEqual([]);
  });

  it.each([
    [{ allowModelOverride: true, allowedModels: ["mock/m3"] }, { model: "dear" }, "m3"],
    [{ allowAgentIdOverride: true }, { agentId: "other" }, "m4"],
    [undefined, { agentId: "main" }, "m1"],
  ])("with the grants %j allows %j", async (grants, params, id) => {
    const { llm } = await start(["Ok"], grants);
    expect(await llm.complete({ messages, ...params })).toMatchObject({ model: id });
  });

  it("does not fall back to a model that is not granted", async () => {
    const { llm } = await start([{ status: 500 }, "Ok"], { allowedCompletionModels: ["mock/m1"] });
    expect(await refusal(llm.complete({ messages }))).toMatchObject({ code: "model_unavailable" });
  });

  it("rejects bad params", async () => {
    const { llm } = await start([]);
    for (const params of [
      undefined,
      { messages: [] },
      { messages, maxTokens: 0 },
      { messages, requiredAuthMode: "oauth" },
    ]) {
      expect(await refusal(llm.complete(params))).toMatchObject({ code: "request_invalid" });
    }
  });

  it("ends with its signal, and with the host", async () => {
    const { model, llm, host } = await start(() => signal().fired);
    const controller = new AbortController();
    const aborted = refusal(llm.complete({ messages, signal: controller.signal }));
    await model.request(1);
    controller.abort("enough");
    expect(await aborted).toBe("enough");
    const cut = refusal(llm.complete({ messages }));
    await model.request(2);
    await host.close();
    expect(await cut).toMatchObject({ code: "plugin_unloaded" });
    await Promise.all(model.heads.map(({ closed }) => closed));
    expect(await refusal(llm.complete({ messages }))).toMatchObject({ code: "plugin_unloaded" });
  });
});

it("modelAuth gives a provider's key, nothing for a keyless one, and an error for one that needs it", async () => {
  const { modelAuth } = await start([], undefined, { VOYAGE_API_KEY: "the-voyage-key" });
  const auth = { apiKey: "the-voyage-key", source: "env: VOYAGE_API_KEY", mode: "api-key" };
  const model = { provider: "voyage", baseUrl: "b" };
  expect(await modelAuth.resolveApiKeyForProvider({ provider: "Voyage" })).toEqual(auth);
  expect(await modelAuth.getRuntimeAuthForModel({ model })).toEqual({ ...auth, baseUrl: "b" });
  expect(await modelAuth.getApiKeyForModel({ model: { provider: "mock" } })).not.toHaveProperty("apiKey");
  expect(await refusal(modelAuth.resolveApiKeyForProvider({ provider: "openai" }))).toMatchObject({
    code: "model_key_missing",
    message: expect.stringContaining("OPENAI_API_KEY"),
  });
});
