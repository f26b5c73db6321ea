import { describe, expect, it } from "vitest";
import * as pricing from "../../../src/adapters/plugin-sdk/model-catalog-pricing.js";
import * as shared from "../../../src/adapters/plugin-sdk/provider-model-shared.js";
import { resolveConfiguredCapabilityProvider } from "../../../src/adapters/plugin-sdk/provider-selection-runtime.js";
import { resolveEffortThinkingProfile } from "../../../src/adapters/plugin-sdk/provider-thinking-runtime.js";
import { FREE } from "./support.js";

const levelsOf = ({ levels, defaultLevel }: any) => `${levels.map(({ id }) => id)} (${defaultLevel})`;

it.each([
  ["us.anthropic.claude-opus-4-6-v1:0", "off,minimal,low,medium,high,adaptive (adaptive)"],
  ["anthropic/Claude_Sonnet_5", "off,minimal,low,medium,high,xhigh,adaptive,max (high)"],
  ["claude-opus-5-5", "low,medium,high,xhigh,max (medium)"],
  ["claude-opus-50", "off,minimal,low,medium,high (undefined)"],
])("knows how %s thinks", (id, expected) => expect(levelsOf(shared.resolveClaudeThinkingProfile(id))).toBe(expected));

it("offers the levels among a model's efforts", () => {
  expect(levelsOf(resolveEffortThinkingProfile(["high", "none", "low", "other"]))).toBe("off,low,high (high)");
  expect(resolveEffortThinkingProfile([])).toBeUndefined();
});

describe("a model that the plugin does not list", () => {
  const template = {
    id: "t",
    api: "openai-completions",
    baseUrl: "https://acme.test",
    compat: { supportsStrictMode: true },
  };
  const resolve = (modelId, templateIds, more = {}) =>
    shared.resolveFamilyForwardCompatModel({
      providerId: "acme",
      ctx: { modelId, modelRegistry: { find: (_, id) => (id === "t" ? template : undefined) } },
      cases: [{ match: (id) => id.startsWith("new"), templateIds, patch: { reasoning: true } }],
      ...more,
    });

  it("takes after the first template that exists", () => {
    expect(resolve(" New-1 ", ["gone", "t"])).toEqual({
      ...template,
      id: "New-1",
      name: "New-1",
      reasoning: true,
      compat: { supportsDeveloperRole: false, supportsUsageInStreaming: false, supportsStrictMode: true },
    });
  });

  it("is made from nothing only if the plugin says so", () => {
    expect([resolve("old", ["t"]), resolve("new", ["gone"])]).toEqual([undefined, undefined]);
    expect(resolve("new", ["gone"], { synthesize: true })).toMatchObject({ cost: FREE, contextWindow: 200_000 });
  });
});

describe("prices", () => {
  const base = { prompt: "0.000001", completion: "0.000002" };

  it("rise above a prompt's length, and by no other condition", () => {
    const overrides = [
      { min_prompt_tokens: 100, prompt: "0.000004" },
      { min_prompt_tokens: 50, utc_start: 1, prompt: "1" },
    ];
    expect(pricing.normalizeOpenRouterModelPricing({ ...base, overrides })?.tieredPricing).toEqual([
      { ...FREE, input: 1, output: 2, range: [0, 101] },
      { ...FREE, input: 4, output: 2, range: [101] },
    ]);
  });

  it("are refused whole for one bad row", () => {
    const read = (...rows) =>
      pricing.normalizeModelPricingCatalog(
        [{ id: "a", pricing: base }, ...rows],
        pricing.normalizeOpenRouterModelPricing,
      );
    expect(read({ id: "unpriced" })).toEqual(new Map([["a", { ...FREE, input: 1, output: 2 }]]));
    expect([read({ id: "a" }), read({ id: "b", pricing: { ...base, prompt: "-1" } })]).toEqual([undefined, undefined]);
  });
});

it("chooses the first provider that is configured, and never falls back from a named one", () => {
  const providers = [{ id: "last" }, { id: "ready", autoSelectOrder: 2 }, { id: "first", autoSelectOrder: 1 }];
  const choose = (configuredProviderId?: string) =>
    resolveConfiguredCapabilityProvider({
      configuredProviderId,
      cfg: {},
      cfgForResolve: {},
      providerConfigs: { ready: { key: "k" }, last: { key: "k" } },
      getConfiguredProvider: (id) => providers.find((provider) => provider.id === id),
      listProviders: () => providers,
      resolveProviderConfig: ({ rawConfig }) => rawConfig,
      isProviderConfigured: ({ providerConfig }) => "key" in providerConfig,
    });
  expect([choose(), choose("first"), choose("other")]).toMatchObject([
    { ok: true, provider: { id: "ready" } },
    { ok: false, code: "provider-not-configured" },
    { ok: false, code: "missing-configured-provider" },
  ]);
});
