import { describe, expect, it, onTestFinished, vi } from "vitest";
import * as live from "../../../src/adapters/plugin-sdk/provider-catalog-live-runtime.js";
import { buildManifestProviderCatalogFamily } from "../../../src/adapters/plugin-sdk/provider-catalog-shared.js";
import * as setup from "../../../src/adapters/plugin-sdk/provider-setup.js";
import * as stream from "../../../src/adapters/plugin-sdk/provider-stream.js";
import { makeHost, serve } from "../web/support.js";
import { catalogContext } from "./support.js";

const listing = (...ids: string[]) => ({ data: ids.map((id) => ({ id })) });
const vendor = (answers: Record<string, unknown>) =>
  serve((request, response) => {
    const answer = answers[request.url] ?? 404;
    typeof answer === "number" ? response.writeHead(answer).end() : response.end(JSON.stringify(answer));
  });
const idsOf = (provider) => provider.models.map(({ id }) => id);

it("keeps the plugin's models that are on offer, asks once for each key, and falls back unless it is strict", async () => {
  const { url, seen } = await vendor({ "/models": listing("b", "new") });
  const { run } = makeHost();
  const models = [{ id: "a" }, { id: "b" }];
  const build = (more = {}) =>
    run(() =>
      live.buildLiveModelProviderConfig({
        providerId: "acme",
        endpoint: `${url}/models`,
        providerConfig: {},
        models,
        apiKey: "k1",
        ...more,
      }),
    );
  expect([await build(), await build(), await build({ apiKey: "k2" })].map(idsOf)).toEqual([["b"], ["b"], ["b"]]);
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer k1", "Bearer k2"]);
  expect(idsOf(await build({ endpoint: url }))).toEqual(["a", "b"]);
  await expect(build({ endpoint: url, discoveryMode: "strict" })).rejects.toBeInstanceOf(
    live.LiveModelCatalogHttpError,
  );
});

it("reports on each provider of a family by itself", async () => {
  const { url } = await vendor({ "/plain/models": listing("m"), "/plan/models": 401 });
  const models = [{ id: "m", contextWindow: 100, maxTokens: 10 }];
  const surfaces = ["plain", "plan"].map((id) => ({ id, label: id, catalog: { baseUrl: `${url}/${id}`, models } }));
  const { catalog }: any = live.buildOpenAICompatibleProviderFamilyCatalog({
    ...buildManifestProviderCatalogFamily({ surfaces }),
    credentialProviderId: "plain",
    discoveryMode: "strict",
  });
  const { providers, outcomes } = await catalog.run(catalogContext());
  expect([Object.keys(providers), outcomes.map(({ status }) => status)]).toEqual([
    ["plain"],
    ["ready", "auth-rejected"],
  ]);
  expect(await catalog.run(catalogContext(undefined, { providerIds: ["other"] }))).toBeNull();
});

it("takes models from a public feed, but none that is withdrawn or on another origin", async () => {
  const limit = { context: 100, output: 10 };
  const rows = [
    { id: "new" },
    { id: "old", status: "deprecated" },
    { id: "away", provider: { api: "https://other.test" } },
  ];
  const feed = { acme: { models: Object.fromEntries(rows.map((row) => [row.id, { ...row, limit }])) } };
  const keys: unknown[] = [];
  const fetchGuard: any = async ({ url, init }) => {
    keys.push(init.headers.get("authorization"));
    return {
      response: Response.json(url.includes("feed") ? feed : listing("away", "old", "New")),
      release: async () => {},
    };
  };
  const catalog = live.createUpstreamProviderCatalog({
    providerId: "acme",
    seed: new Map([["old", { model: { id: "old" } }]]),
    providerConfig: { baseUrl: "https://acme.test/v1" },
    anthropicBaseUrl: "https://acme.test",
    metadataEndpoint: "https://feed.test/all.json",
    modelsEndpoint: "https://acme.test/v1/models",
    isStaticEntryActive: (entry) => !entry?.status,
  });
  expect(idsOf(catalog.buildStaticProvider())).toEqual(["old"]);
  expect(idsOf(await catalog.buildLiveProvider({ apiKey: "k", fetchGuard }))).toEqual(["new"]);
  expect([idsOf(catalog.buildStaticProvider()), keys]).toEqual([[], [null, "Bearer k"]]);
});

it("knows an OpenRouter model once its list is loaded, and does not ask again at once for one that it lacks", async () => {
  const row = {
    id: "a/b",
    context_length: 9000,
    supported_parameters: ["tools"],
    pricing: { prompt: "0.000001", completion: "0" },
  };
  const asked = vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json({ data: [row] }));
  onTestFinished(() => asked.mockRestore());
  await makeHost().run(async () => {
    expect(stream.getOpenRouterModelCapabilities("a/b")).toBeUndefined();
    for (const id of ["a/b", "other"]) await stream.loadOpenRouterModelCapabilities(id);
    expect(stream.getOpenRouterModelCapabilities("a/b")).toMatchObject({
      contextWindow: 9000,
      supportsTools: true,
      cost: { input: 1 },
    });
  });
  expect(asked).toHaveBeenCalledOnce();
});

describe("a self-hosted provider", () => {
  const define = (defaultBaseUrl: string) => {
    const registered: any[] = [];
    const names = {
      id: "local",
      label: "Local",
      hint: "",
      groupHint: "",
      apiKeyEnvVar: "LOCAL_KEY",
      modelPlaceholder: "m",
    };
    const api: any = { registerProvider: (provider) => registered.push(provider) };
    setup.defineSelfHostedOpenAICompatibleProvider({ ...names, defaultBaseUrl }).register(api);
    return registered[0];
  };

  it("lists its server's models, with the context that the server runs them in", async () => {
    const { url } = await vendor({
      "/v1/models": { data: [{ id: "qwen-think", meta: { n_ctx_train: 9000 } }] },
      "/props": { default_generation_settings: { n_ctx: 4096 } },
    });
    const { catalog } = define(`${url}/v1`);
    expect((await catalog.run(catalogContext())).provider.models).toMatchObject([
      { id: "qwen-think", reasoning: true, contextWindow: 9000, contextTokens: 4096 },
    ]);
    expect(
      await catalog.run(catalogContext(undefined, { config: { models: { providers: { local: {} } } } })),
    ).toBeNull();
  });

  it("has no models, and says why, while its server fails", async () => {
    const [{ url }, { run, logs }] = [await vendor({}), makeHost()];
    expect((await run(() => define(url).catalog.run(catalogContext()))).provider.models).toEqual([]);
    expect(logs).toMatchObject([{ level: "warn", message: expect.stringContaining("HTTP 404") }]);
  });

  it("asks for an address, a key and a model, and keeps the key out of the config", async () => {
    const answers = ["http://box.test/v1/", " secret ", "m1"];
    const result = await define("http://default.test").auth[0].run({
      config: {},
      prompter: { text: async () => answers.shift() },
    });
    expect(result).toMatchObject({
      profiles: [{ profileId: "local:default", credential: { key: "secret" } }],
      configPatch: { models: { providers: { local: { baseUrl: "http://box.test/v1", models: [{ id: "m1" }] } } } },
      defaultModel: "local/m1",
    });
    expect(JSON.stringify(result.configPatch)).not.toContain("secret");
  });
});
