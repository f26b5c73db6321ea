import { describe, expect, it } from "vitest";
import {
  applyAuthProfileConfig,
  createProviderApiKeyAuthMethod,
  normalizeApiKeyInput,
} from "../../../src/adapters/plugin-sdk/provider-auth-api-key.js";

const method = (options = {}) =>
  createProviderApiKeyAuthMethod({
    providerId: "acme",
    methodId: "key",
    label: "Key",
    optionKey: "acmeKey",
    flagName: "--acme-key",
    envVar: "ACME_KEY",
    promptMessage: "Key?",
    defaultModel: "acme/big",
    ...options,
  });

/** Signs in as a user who gives these answers, by kind of question, and cannot be asked any other. */
const signIn = (ctx, answers = {}, options = {}) => {
  const prompter = Object.fromEntries(Object.entries(answers).map(([kind, answer]) => [kind, async () => answer]));
  return method(options).run({ config: {}, env: {}, prompter, ...ctx });
};
const env = { ACME_KEY: "from-env" };
const keyRef = { source: "env", provider: "default", id: "ACME_KEY" };

describe("signing in", () => {
  it.each([
    ["its own flag", { opts: { acmeKey: " sk-\n1 " } }, {}, { key: "sk-1" }],
    ["a token meant for it", { opts: { token: "t", tokenProvider: "ACME" } }, {}, { key: "t" }],
    ["a flag that names a variable", { opts: { acmeKey: "$ACME_KEY" } }, {}, { keyRef }],
    ["a flag, as a reference", { env, opts: { acmeKey: "k" }, secretInputMode: "ref" }, {}, { keyRef }],
    ["the environment", { env }, { select: "plaintext", confirm: true }, { key: "from-env" }],
    ["a named variable", { env }, { select: "ref", text: "ACME_KEY" }, { keyRef }],
    [
      "a prompt, not another provider's token",
      { opts: { token: "t", tokenProvider: "other" }, allowSecretRefPrompt: false },
      { text: "typed" },
      { key: "typed" },
    ],
  ])("takes the key from %s", async (_, ctx, answers, stored) => {
    expect(await signIn(ctx, answers)).toEqual({
      profiles: [{ profileId: "acme:default", credential: { type: "api_key", provider: "acme", ...stored } }],
      defaultModel: "acme/big",
    });
  });

  it("refuses a reference to an unset variable, without repeating the answer", async () => {
    const error = await signIn({}, { select: "ref", text: "sk-pasted" }).catch((error) => error);
    expect(error.message).toContain("environment variable");
    expect(error.message).not.toContain("sk-pasted");
    await expect(signIn({ opts: { acmeKey: "k" }, secretInputMode: "ref" })).rejects.toThrow("ACME_KEY");
  });

  it("fills several profiles, patches the config and asks which model the key can use", async () => {
    const options = {
      profileIds: ["a:1", "b:1"],
      applyConfig: () => ({ patched: true }),
      resolveDefaultModel: async ({ apiKey }) => `acme/for-${apiKey}`,
    };
    expect(await signIn({ opts: { acmeKey: "k" } }, {}, options)).toMatchObject({
      profiles: [{ credential: { provider: "a" } }, { credential: { provider: "b" } }],
      configPatch: { patched: true },
      defaultModel: "acme/for-k",
    });
    const failing = { resolveDefaultModel: () => Promise.reject(new Error("down")) };
    expect((await signIn({ opts: { acmeKey: "k" } }, {}, failing)).defaultModel).toBe("acme/big");
  });

  it.each(["sk-1", "export ACME_KEY='sk-1';", 'ACME_KEY = "sk-1"', "sk-\r\n1\u200b"])(
    "finds the key in %j",
    (pasted) => {
      expect(normalizeApiKeyInput(pasted)).toBe("sk-1");
    },
  );
});

describe("signing in unattended", () => {
  const config = { agents: { defaults: { model: "old/model" } } };
  const having = (source) => ({ config, resolveApiKey: async () => source && { key: "k", source } });

  it("lists a saved profile, and sets the primary model unless told to keep it", async () => {
    expect(await method().runNonInteractive(having("profile"))).toEqual({
      auth: { profiles: { "acme:default": { provider: "acme", mode: "api_key" } } },
      agents: { defaults: { model: { primary: "acme/big" }, models: { "acme/big": {} } } },
    });
    expect(await method({ preserveExistingPrimary: true }).runNonInteractive(having("profile"))).toMatchObject(config);
  });

  it("does nothing without a key, or one that can be saved", async () => {
    expect(await method().validateNonInteractive(having(null))).toBe(false);
    expect(await method().runNonInteractive(having(null))).toBeNull();
    expect(await method().runNonInteractive({ ...having("flag"), toApiKeyCredential: () => null })).toBeNull();
  });
});

it.each([
  [{ profiles: { old: { provider: "acme", mode: "api_key" } } }, undefined],
  [{ profiles: { old: { provider: "Acme", mode: "oauth" } } }, { acme: ["new", "old"] }],
  [{ order: { ACME: ["old", "new"], other: ["x"] } }, { acme: ["new", "old"], other: ["x"] }],
])("orders a new profile among %j as %j", (auth, order) => {
  expect(applyAuthProfileConfig({ auth }, { profileId: "new", provider: "acme", mode: "api_key" }).auth.order).toEqual(
    order,
  );
});
