import { expect, it } from "vitest";
import * as onboard from "../../../src/adapters/plugin-sdk/provider-onboard.js";
import { fc } from "../../support/property.js";

const connection = { providerId: "acme", api: "openai-completions", baseUrl: "https://acme.test" };
const rows = (...ids) => ids.map((id) => ({ id }));
const byName = { ...onboard };
const appliersOf = (create) =>
  byName[create]({
    primaryModelRef: "acme/big",
    resolveParams: () => ({
      ...connection,
      aliases: [{ modelRef: "acme/big", alias: "Big" }],
      catalogModels: () => rows("big", "small"),
      defaultModels: () => rows("big", "small"),
      defaultModel: { id: "big" },
    }),
  });
const catalog = appliersOf("createModelCatalogPresetAppliers");

it("sets up a provider in an empty config", () => {
  expect(catalog.applyConfig({})).toEqual({
    agents: { defaults: { model: { primary: "acme/big" }, models: { "acme/big": { alias: "Big" } } } },
    models: {
      mode: "merge",
      providers: { acme: { api: connection.api, baseUrl: connection.baseUrl, models: rows("big", "small") } },
    },
  });
  expect(catalog.applyProviderConfig({}).agents.defaults.model).toBeUndefined();
});

it("keeps the user's primary model, aliases, rows and settings", () => {
  const agents = { defaults: { model: "other/m", models: { "acme/big": { alias: "Mine" } } } };
  const mine = { baseUrl: "old", apiKey: "k", headers: { a: "1" }, models: [{ id: "small", name: "Mine" }] };
  const next = catalog.applyConfig({ agents, models: { providers: { ACME: mine, other: { models: [] } } } });
  expect(next.agents).toEqual(agents);
  expect(next.models.providers).toEqual({
    other: { models: [] },
    acme: { ...mine, api: connection.api, baseUrl: connection.baseUrl, models: [...mine.models, { id: "big" }] },
  });
});

it.each([
  ["createModelCatalogPresetAppliers", "merge", ["big"], ["big", "small"]],
  ["createDefaultModelPresetAppliers", "merge", ["own"], ["own", "big"]],
  ["createDefaultModelsPresetAppliers", "merge", ["own"], ["own", "big", "small"]],
  ["createDefaultModelsPresetAppliers", "merge", ["big"], ["big"]],
  ["createProviderConnectionPresetAppliers", "merge", ["own"], ["own"]],
  ["createProviderConnectionPresetAppliers", "replace", ["big"], ["big", "small"]],
  ["createDefaultModelsConnectionPresetAppliers", "merge", [], []],
  ["createDefaultModelsConnectionPresetAppliers", "replace", ["big"], ["big"]],
  ["createDefaultModelsConnectionPresetAppliers", "replace", ["own"], ["own", "big", "small"]],
])("%s in %s mode turns %j into %j", (create, mode, before, after) => {
  const config = { models: { mode, providers: { acme: { models: rows(...before) } } } };
  expect(appliersOf(create).applyConfig(config).models.providers.acme.models).toEqual(rows(...after));
});

it("never changes its input, and changes nothing the second time", () => {
  const id = fc.constantFrom("big", "own", "google/gemini-3-pro");
  const provider = fc.record({ models: fc.array(fc.record({ id })) });
  const configs = fc.record({
    agents: fc.record({
      defaults: fc.record({ model: fc.record({ primary: id, fallbacks: fc.array(id) }, { requiredKeys: [] }) }),
    }),
    models: fc.record({ providers: fc.dictionary(fc.constantFrom("acme", "other"), provider) }),
  });
  fc.assert(
    fc.property(configs, (config) => {
      const before = structuredClone(config);
      const once = catalog.applyConfig(config);
      expect(config).toEqual(before);
      expect(catalog.applyConfig(once)).toEqual(once);
    }),
  );
});

it("passes on its arguments, and does nothing without params", () => {
  const { applyConfig } = onboard.createModelCatalogPresetAppliers({
    primaryModelRef: "acme/big",
    resolveParams: (_, baseUrl?: string) => (baseUrl ? { ...connection, baseUrl, catalogModels: [] } : null),
  });
  expect(applyConfig({}, "https://eu.test").models.providers.acme.baseUrl).toBe("https://eu.test");
  expect(applyConfig({ a: 1 })).toEqual({ a: 1 });
});

it("replaces the primary model for an alias-only preset, and keeps the fallbacks", () => {
  const { applyConfig } = onboard.createAliasOnlyPresetAppliers({ modelRef: "acme/big", alias: "Big" });
  expect(applyConfig({ agents: { defaults: { model: { primary: "a/b", fallbacks: ["C/d"] } } } })).toEqual({
    agents: {
      defaults: { model: { primary: "acme/big", fallbacks: ["c/d"] }, models: { "acme/big": { alias: "Big" } } },
    },
  });
});

it("drops a provider's old sign-in when it is written anew", () => {
  const old = { apiKey: "k", auth: "token", timeoutSeconds: 3, request: { auth: {}, allowPrivateNetwork: true } };
  const acme = { baseUrl: "u", models: [] };
  const next = onboard.applyOnboardAuthAgentModelsAndProviders(
    { models: { providers: { acme: old } } },
    { agentModels: {}, providers: { acme } },
  );
  expect(next.models.providers.acme).toEqual({ ...acme, timeoutSeconds: 3, request: { allowPrivateNetwork: true } });
});
