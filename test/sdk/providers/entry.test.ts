import { describe, expect, it } from "vitest";
import { defineSingleProviderPluginEntry } from "../../../src/adapters/plugin-sdk/provider-entry.js";
import { plugin } from "../../loader/support.js";
import { serve } from "../web/support.js";
import { catalogContext, FREE, register } from "./support.js";

const choice = {
  provider: "acme",
  method: "api-key",
  choiceId: "acme-key",
  choiceLabel: "Acme key",
  groupHint: "API key",
  optionKey: "acmeKey",
  cliFlag: "--acme-key",
};
const baseUrl = "https://acme.test/v1";
const manifest = {
  setup: { providers: [{ id: "acme", envVars: ["ACME_KEY", "ACME_OLD_KEY"] }] },
  providerAuthChoices: [{ ...choice, method: "oauth" }, choice],
  modelCatalog: {
    providers: { acme: { baseUrl, defaultModel: "big", models: [{ id: "big", contextWindow: 100, maxTokens: 10 }] } },
  },
};
const models = [
  { id: "big", name: "big", reasoning: false, input: ["text"], cost: FREE, contextWindow: 100, maxTokens: 10 },
];
const run = expect.any(Function);

describe("the registered provider", () => {
  it("takes its sign-in and its models from the manifest, and keeps its hooks", () => {
    const wrapStreamFn = () => undefined;
    expect(register({ catalog: {}, wrapStreamFn }, manifest).provider).toStrictEqual({
      id: "acme",
      label: "Acme",
      docsPath: "/acme",
      envVars: ["ACME_KEY"],
      auth: [
        {
          id: "api-key",
          label: "Acme key",
          hint: "API key",
          kind: "api_key",
          starterModel: "acme/big",
          wizard: {
            choiceId: "acme-key",
            choiceLabel: "Acme key",
            groupId: "acme",
            groupLabel: "Acme",
            groupHint: "API key",
            methodId: "api-key",
          },
          run,
          validateNonInteractive: run,
          runNonInteractive: run,
        },
      ],
      catalog: { order: "simple", run },
      staticCatalog: { order: "simple", run },
      wrapStreamFn,
    });
  });

  it("lays manifestAuth over the manifest's method, and puts extraAuth last", () => {
    const manifestAuth = { defaultModel: "acme/small", wizard: false };
    const { provider } = register({ catalog: {}, manifestAuth, extraAuth: [{ id: "sso" }] }, manifest);
    expect(provider.auth).toMatchObject([{ starterModel: "acme/small", wizard: undefined }, { id: "sso" }]);
  });

  it("prefers its own methods to the manifest's", () => {
    const auth = [{ methodId: "team", label: "Team key", envVar: "TEAM_KEY" }];
    const { provider } = register({ catalog: {}, auth, envVars: ["TEAM_KEY", "OTHER"] }, manifest);
    expect(provider).toMatchObject({ envVars: ["TEAM_KEY", "OTHER"], auth: [{ wizard: { choiceId: "acme-team" } }] });
  });

  it("may be made from the api, and comes before the plugin's other registrations", () => {
    const calls: string[] = [];
    const api: any = {
      pluginConfig: { region: "eu" },
      registerProvider: ({ id }) => calls.push(id),
      registerModelCatalogProvider: ({ provider }) => calls.push(`rows of ${provider}`),
    };
    defineSingleProviderPluginEntry({
      id: "acme",
      name: "Acme",
      description: "",
      provider: ({ pluginConfig }) => ({
        id: `acme-${pluginConfig?.region}`,
        label: "Acme",
        docsPath: "/",
        catalog: { run: () => null },
      }),
      register: () => calls.push("rest"),
    }).register(api);
    expect(calls).toEqual(["acme-eu", "rows of acme-eu", "rest"]);
  });

  it("says what a manifest lacks", () => {
    expect(() => register({ catalog: {} })).toThrow("modelCatalog.providers.acme");
    expect(() => register({ catalog: {} }, { ...manifest, setup: undefined })).toThrow("envVars");
  });
});

describe("its catalog", () => {
  it("needs a key, unlike the static one", async () => {
    const { provider, rows } = register({ catalog: {} }, manifest);
    const row = { kind: "text", provider: "acme", model: "big", label: "big" };
    expect(await provider.catalog.run(catalogContext())).toEqual({ provider: { baseUrl, models, apiKey: "sk-1" } });
    expect(await provider.catalog.run(catalogContext({}))).toBeNull();
    expect(await provider.staticCatalog.run({})).toEqual({ provider: { baseUrl, models } });
    expect(await rows.liveCatalog(catalogContext())).toEqual([{ ...row, source: "live" }]);
    expect(await rows.liveCatalog(catalogContext({}))).toEqual([]);
    expect(await rows.staticCatalog({})).toEqual([{ ...row, source: "static" }]);
  });

  it("answers only a caller that wants it, by any of its names", async () => {
    const { catalog } = register({ catalog: {}, aliases: ["Ac"] }, manifest).provider;
    expect(await catalog.run({ providerIds: ["other"] })).toBeNull();
    expect(await catalog.run(catalogContext(undefined, { providerIds: ["ac"] }))).toHaveProperty("provider");
  });

  it.each([
    [true, "https://proxy.test"],
    [false, baseUrl],
  ])("with allowExplicitBaseUrl %s uses %s", async (allowExplicitBaseUrl, expected) => {
    const config = { models: { providers: { ACME: { baseUrl: " https://proxy.test " } } } };
    const { catalog } = register({ catalog: { allowExplicitBaseUrl } }, manifest).provider;
    expect((await catalog.run(catalogContext(undefined, { config }))).provider.baseUrl).toBe(expected);
  });

  it("may be the plugin's own, with several providers", async () => {
    const run = () => ({ providers: { a: { models: [{ id: "m", name: "M" }, null] }, b: {} } });
    const { provider, rows } = register({ catalog: { run, order: "late" } });
    expect(provider.catalog).toEqual({ order: "late", run });
    expect(await rows.liveCatalog({})).toEqual([
      { kind: "text", provider: "a", model: "m", label: "M", source: "live" },
    ]);
  });

  it("discovers models when the loader evaluates it", async () => {
    const { url } = await serve((_, response) => response.end('{"data":[{"id":"new"}]}'));
    const space = plugin({
      "index.ts": `
        import { defineSingleProviderPluginEntry } from "openclaw/plugin-sdk/provider-entry";
        const catalog = { buildProvider: () => ({ baseUrl: "${url}", models: [] }), liveModelDiscovery: true };
        export default defineSingleProviderPluginEntry({ id: "acme", provider: { catalog } });`,
    });
    let rows: any;
    (await space.load()).default.register({
      registerProvider() {},
      registerModelCatalogProvider: (value) => (rows = value),
    });
    expect(await rows.liveCatalog(catalogContext())).toMatchObject([{ model: "new" }]);
  });
});
