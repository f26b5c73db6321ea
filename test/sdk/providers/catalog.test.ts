import { expect, it } from "vitest";
import {
  buildManifestModelProviderConfig,
  buildPairedProviderApiKeyCatalog,
  findCatalogTemplate,
  readConfiguredProviderCatalogEntries,
  readManifestProviderDefaultModelRef,
  resolveFirstProviderCatalogAuth,
} from "../../../src/adapters/plugin-sdk/provider-catalog-shared.js";
import { catalogContext, FREE } from "./support.js";

const row = { id: "m", contextWindow: 100, maxTokens: 10 };
const build = (catalog) => buildManifestModelProviderConfig({ providerId: "acme", catalog });

it("fills in a manifest's models, and leaves out what is unknown or malformed", () => {
  const window = (id, contextWindow) => ({ id, label: id, contextWindow });
  const model = {
    ...row,
    id: " google/gemini-3-pro ",
    input: ["image", "smell"],
    cost: { input: 2, output: -1 },
    compat: { supportsStore: false, supportsTools: "yes", supportedReasoningEfforts: [], unknown: true },
    thinkingLevelMap: { off: null, high: " deep " },
    contextWindows: [window("long", 100), window("short", 50)],
    contextWindowDefault: "short",
    tags: ["new"],
  };
  expect(build({ baseUrl: "https://acme.test", api: "ollama", defaultModel: "m", models: [model] })).toStrictEqual({
    baseUrl: "https://acme.test",
    api: "ollama",
    models: [
      {
        ...row,
        id: "google/gemini-3.1-pro-preview",
        name: "google/gemini-3.1-pro-preview",
        reasoning: false,
        input: ["image"],
        cost: { ...FREE, input: 2 },
        compat: { supportsStore: false, supportedReasoningEfforts: [] },
        thinkingLevelMap: { off: null, high: "deep" },
        contextWindows: [window("short", 50), window("long", 100)],
        contextWindowDefault: "short",
      },
    ],
  });
});

it.each([
  [undefined, "must exist"],
  [{ models: [row] }, "baseUrl"],
  [{ baseUrl: "u", models: [row, {}] }, "without an id"],
  [{ baseUrl: "u", models: [{ ...row, maxTokens: 0 }] }, 'maxTokens for the model "m"'],
  [{ baseUrl: "u", models: [{ ...row, input: ["document"] }] }, "document"],
])("refuses the catalog %j", (catalog, fault) => {
  expect(() => build(catalog)).toThrow(fault);
});

it("reads a manifest's default model as a reference", () => {
  const manifest = { modelCatalog: { providers: { acme: { defaultModel: " org/m " }, bare: {} } } };
  const refs = ["acme", "bare", "absent"].map((id) => readManifestProviderDefaultModelRef(manifest, id));
  expect(refs).toEqual(["acme/org/m", undefined, undefined]);
});

it("reads the user's models as catalog entries", () => {
  const models = [
    null,
    { id: " a ", contextWindow: 0 },
    { id: "b", name: "B", reasoning: false, input: ["audio", "x"] },
  ];
  const config = { models: { providers: { ACME: { models } } } };
  expect(readConfiguredProviderCatalogEntries({ config, providerId: "acme", publishedProviderId: "p" })).toStrictEqual([
    { provider: "p", id: "a", name: "a" },
    { provider: "p", id: "b", name: "B", reasoning: false, input: ["audio"] },
  ]);
  expect(readConfiguredProviderCatalogEntries({ providerId: "acme" })).toEqual([]);
});

it("finds the provider's earliest template", () => {
  const entries = [
    { provider: "other", id: "a" },
    { provider: "acme", id: "c" },
    { provider: "Acme", id: "B" },
  ];
  expect(findCatalogTemplate({ entries, providerId: "acme", templateIds: ["a", "b", "c"] })).toBe(entries[2]);
});

it("shares one key between paired providers", async () => {
  const provider = { baseUrl: "u", models: [] };
  const params = { ctx: catalogContext(), providerId: "a", buildProviders: () => ({ a: provider, b: provider }) };
  const keyed = { ...provider, apiKey: "sk-1" };
  expect(await buildPairedProviderApiKeyCatalog(params)).toEqual({ providers: { a: keyed, b: keyed } });
});

it("takes the first credential whole", () => {
  const credentials = { a: {}, b: { apiKey: "secretref-managed" }, c: { apiKey: "k", discoveryApiKey: "k" } };
  expect(resolveFirstProviderCatalogAuth((id) => credentials[id], ["a", "b", "c"])).toBe(credentials.b);
});
