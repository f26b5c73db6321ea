import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import * as sdk from "../../src/adapters/plugin-sdk/provider-auth.js";
import { runModelsAuthLoginFlow } from "../../src/adapters/plugin-sdk/provider-auth-login-flow-runtime.js";
import * as sdkRuntime from "../../src/adapters/plugin-sdk/provider-auth-runtime.js";
import { getProviderEnvVars } from "../../src/adapters/plugin-sdk/provider-env-vars.js";
import { signal } from "../http/support.js";
import { refusal } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { scratch } from "../support/scratch.js";
import { apiKey, HOUR, oauth, startAuth } from "./support.js";

const written = (apiKey: unknown, more = {}) => ({ models: { providers: { acme: { apiKey, ...more } } } });
const twoAgents = { agents: { list: [{ id: "main" }, { id: "other" }] } };

/** The provider `acme` at a scripted endpoint. */
const calling = async (script: any, { config = {}, ...given }: any = {}) => {
  const model = await scriptedModel(script);
  const agents = { ...config.agents, defaults: { model: "acme/m1" } };
  const host = await startAuth({
    ...given,
    config: { ...config, agents, models: { providers: { acme: model.provider } } },
  });
  return { ...host, model, sent: () => model.heads.map(({ headers }) => headers.authorization) };
};

describe("a key", () => {
  const env = { OWN: "from-own", LISTED: "from-listed", ACME_API_KEY: "from-usual" };
  const declared = {
    provider: { envVars: ["OWN"] },
    manifest: { setup: { providers: [{ id: "acme", envVars: ["LISTED"] }] } },
  };

  it.each([
    ["the config", written("from-config"), true, env, "from-config"],
    ["a profile", {}, true, env, "from-profile"],
    [
      "a profile that the config names",
      { ...written("acme:1"), auth: { order: { acme: [] } } },
      true,
      env,
      "from-profile",
    ],
    ["a profile, past an unset variable's name", written("UNSET_KEY"), true, env, "from-profile"],
    ["a profile, past a marker", written("oauth:acme"), true, env, "from-profile"],
    ["a variable, if the order allows no profile", { auth: { order: { acme: [] } } }, true, env, "from-own"],
    ["the manifest's variable", {}, false, { ...env, OWN: " " }, "from-listed"],
    ["the usual variable", {}, false, { ACME_API_KEY: "from-usual" }, "from-usual"],
  ])("comes from %s, and is masked", async (_, config, isStored, env, key) => {
    const { store, keyOf, redact } = await startAuth({ ...declared, config, env });
    if (isStored) await store({ "acme:1": apiKey("from-profile") });
    expect((await keyOf()).apiKey).toBe(key);
    expect(redact(`it is ${key}`)).not.toContain(key);
  });

  it("is shared with aliases, and found for ids that no model provider has", async () => {
    const baseUrls = ["https://plan.example"];
    const { store, keyOf, auth, run } = await startAuth({
      provider: { aliases: ["acme-old"] },
      manifest: {
        providerAuthAliases: {
          lite: "acme",
          plan: { provider: "acme", baseUrls },
          far: { provider: "acme", baseUrls },
        },
      },
      config: { models: { providers: { plan: { baseUrl: "https://plan.example/" } } } },
      env: { XI: "from-xi" },
    });
    await store({ a: apiKey("shared"), b: apiKey("voice", "speech") });
    const found = ["acme-old", "lite", "plan", "far", "speech"].map(async (id) => (await run(auth.find(id)))?.apiKey);
    expect(await Promise.all(found)).toEqual(["shared", "shared", "shared", undefined, "voice"]);
    expect(await keyOf("eleven", { envVars: ["XI"] })).toEqual({
      apiKey: "from-xi",
      source: "env: XI",
      mode: "api-key",
    });
  });

  it("that a profile only refers to is followed, and no variable stands in for it", async () => {
    const { store, keyOf } = await startAuth({ env: { HELD: "held", ACME_API_KEY: "other-account" } });
    const referring = (id) => ({ a: { type: "api_key", provider: "acme", keyRef: { source: "env", id } } });
    await store(referring("HELD"));
    expect(await keyOf()).toEqual({ apiKey: "held", profileId: "a", source: "profile:a", mode: "api-key" });
    await store(referring("UNSET"));
    expect(await refusal(keyOf())).toMatchObject({ code: "model_key_missing", fix: expect.stringContaining("UNSET") });
    expect(await refusal(keyOf("acme", { profileId: "b" }))).toMatchObject({ code: "auth_profile_unknown" });
  });

  it("that is missing names the variable and the command, before any request", async () => {
    const { complete, model, store, pass } = await calling([], { ...declared, config: twoAgents });
    await store({ "acme:old": { type: "token", provider: "acme", token: "old-token", expires: HOUR } });
    await pass(HOUR);
    expect(await refusal(complete("other"))).toMatchObject({
      code: "model_key_missing",
      message: expect.stringContaining("acme:old"),
      fix: 'Set OWN or models.providers.acme.apiKey, or run "chela models auth login --provider acme --agent other".',
    });
    expect(model.requests).toEqual([]);
  });

  it("is made up by a plugin whose server needs none", async () => {
    const resolveSyntheticAuth = ({ providerConfig }) =>
      providerConfig.baseUrl && { apiKey: "custom-local", source: "local", mode: "api-key" };
    const { complete, sent } = await calling(["Ok"], { provider: { resolveSyntheticAuth } });
    await complete();
    expect(sent()).toEqual(["Bearer custom-local"]);
  });

  it("is the agent's own, else the default agent's, and one that was refused goes last for a while", async () => {
    const { store, complete, sent, pass } = await calling(["Ok", { status: 401 }, "Ok", "Ok"], { config: twoAgents });
    await store({ shared: oauth("of-main", 9 * HOUR) });
    await store({ own: apiKey("of-other") }, "other");
    await complete("main");
    await refusal(complete("other"));
    await complete("other");
    await pass(HOUR);
    await complete("other");
    expect(sent()).toEqual(["Bearer of-main", "Bearer of-other", "Bearer of-main", "Bearer of-other"]);
  });

  it("reaches a catalog at once, and its lack is no error there", async () => {
    const keys: any[] = [];
    const run = (ctx) =>
      void keys.push(
        ctx.resolveProviderApiKey(),
        ctx.resolveProviderAuth("sibling"),
        ctx.resolveProviderAuth("nobody"),
      );
    const { store, complete } = await calling(["Ok"], {
      provider: { catalog: { run } },
      env: { SIBLING_API_KEY: "of-sibling" },
    });
    await store({ a: apiKey("stored") });
    await complete();
    expect(keys.slice(0, 3)).toMatchObject([
      { apiKey: "stored", discoveryApiKey: "stored", profileId: "a" },
      { apiKey: "of-sibling", mode: "api_key", source: "env" },
      { mode: "none" },
    ]);
  });
});

describe("an exchanged token", () => {
  it("is asked for once, goes where the plugin says, and is replaced when it is due or refused", async () => {
    const elsewhere = await scriptedModel((_, index) => (index === 3 ? { status: 401 } : "Ok"));
    const prepareRuntimeAuth = vi.fn(async ({ apiKey }) => {
      const nth = prepareRuntimeAuth.mock.calls.length;
      return {
        apiKey: `${apiKey}-token-${nth}`,
        baseUrl: elsewhere.baseUrl,
        expiresAt: nth * HOUR,
        request: { headers: { "X-Plan": "pro" } },
      };
    });
    const { complete, pass, redact } = await calling([], {
      provider: { prepareRuntimeAuth },
      env: { ACME_API_KEY: "key" },
    });
    await Promise.all([complete(), complete()]);
    await pass(HOUR - 1000);
    await complete();
    await refusal(complete());
    await complete();
    expect(elsewhere.heads.map(({ headers }) => `${headers.authorization} ${headers["x-plan"]}`)).toEqual(
      [1, 1, 2, 2, 3].map((nth) => `Bearer key-token-${nth} pro`),
    );
    expect(prepareRuntimeAuth.mock.calls[0]?.[0]).toMatchObject({
      provider: "acme",
      modelId: "m1",
      authMode: "api-key",
    });
    expect(redact("key-token-1")).not.toContain("key-token-1");
  });

  it.each([
    [({ apiKey }) => Promise.reject(new Error(`Bad ${apiKey}`)), "Bad"],
    [() => ({ token: "x" }), "apiKey"],
    [() => ({ apiKey: "x", request: { proxy: { mode: "env-proxy" } } }), "proxy"],
  ])("that cannot be had is an error without the key (%#)", async (prepareRuntimeAuth, reason) => {
    const { modelAuth } = await startAuth({ provider: { prepareRuntimeAuth }, config: written("the-secret-key") });
    const { code, message } = await refusal(modelAuth.getRuntimeAuthForModel({ model: { provider: "acme", id: "m" } }));
    expect([code, message.includes(reason), message.includes("the-secret-key")]).toEqual([
      "auth_exchange_failed",
      true,
      false,
    ]);
  });
});

describe("an OAuth token", () => {
  /** A renewal that waits to be let go. */
  const slow = () => {
    const [began, go] = [signal(), signal()];
    const refreshOAuth = vi.fn(async (credential) => {
      began.fire();
      await go.fired;
      return { ...credential, ...oauth("second", 9 * HOUR) };
    });
    return { began: began.fired, go: go.fire, refreshOAuth };
  };

  it("is renewed once, among callers and hosts, and stored before it is used", async () => {
    const { began, go, refreshOAuth } = slow();
    const whenUsed: string[] = [];
    const formatApiKey = async ({ access, project }) =>
      whenUsed.push((await one.stored()).a.refresh) && `${project}/${access}`;
    const one = await startAuth({ provider: { refreshOAuth, formatApiKey } });
    const two = await startAuth({ provider: { refreshOAuth }, stateDir: one.stateDir, config: twoAgents });
    await one.store({ a: oauth("first", 60_000, { project: "p" }) });
    const asked = [one.keyOf(), one.keyOf()];
    await began;
    asked.push(two.keyOf("acme", { agentId: "other" }));
    await vi.waitUntil(async () => (await two.sleeps()).length > 0);
    go();
    await asked[0];
    await two.pass(100);
    expect((await Promise.all(asked)).map(({ apiKey }) => apiKey)).toEqual(["p/second", "p/second", "second"]);
    expect(refreshOAuth.mock.calls).toMatchObject([[{ refresh: "refresh-of-first" }]]);
    expect(whenUsed).toEqual(["refresh-of-second", "refresh-of-second"]);
    expect(await two.stored("other")).toEqual({});
  });

  it("is stored though its caller has given up", async () => {
    const { began, go, refreshOAuth } = slow();
    const { store, stored, modelAuth } = await startAuth({ provider: { refreshOAuth } });
    await store({ a: oauth("first", 1) });
    const controller = new AbortController();
    const asked = refusal(modelAuth.resolveApiKeyForProvider({ provider: "acme", signal: controller.signal }));
    await began;
    controller.abort();
    await asked;
    go();
    await vi.waitUntil(async () => (await stored()).a.access === "second");
    expect(refreshOAuth).toHaveBeenCalledOnce();
  });

  it("does not bring back a profile that was removed meanwhile", async () => {
    const { began, go, refreshOAuth } = slow();
    const { store, stored, keyOf, pass, inPlugin } = await startAuth({ provider: { refreshOAuth } });
    await store({ a: oauth("first", 1) });
    await pass(1);
    const asked = refusal(keyOf());
    await began;
    await inPlugin(() => sdk.removeProviderAuthProfilesWithLock({ provider: "acme" }));
    go();
    expect([(await asked).code, await stored()]).toEqual(["auth_refresh_failed", {}]);
  });

  it("that cannot be renewed serves while it lasts, and then names the login command", async () => {
    const refreshOAuth = ({ refresh }) => Promise.reject(new Error(`invalid_grant for ${refresh}`));
    const { store, keyOf, pass, logs } = await startAuth({ provider: { refreshOAuth }, env: { ACME_API_KEY: "paid" } });
    await store({ a: oauth("first", 60_000) });
    expect(await keyOf()).toMatchObject({ apiKey: "first", mode: "oauth" });
    await pass(60_000);
    const error = await refusal(keyOf());
    expect(error).toMatchObject({ code: "auth_refresh_failed", fix: 'Run "chela models auth login --provider acme".' });
    expect(error.message).toContain("invalid_grant");
    expect(JSON.stringify([error.message, logs])).not.toContain("refresh-of-first");
  });

  it("that the provider refuses is renewed before its time", async () => {
    const refreshOAuth = async () => ({ access: "second", expires: 9 * HOUR });
    const { store, stored, complete, sent } = await calling([{ status: 401 }, "Ok"], { provider: { refreshOAuth } });
    await store({ a: oauth("first", 9 * HOUR) });
    await refusal(complete());
    await complete();
    expect([sent(), (await stored()).a.refresh]).toEqual([["Bearer first", "Bearer second"], "refresh-of-first"]);
  });
});

describe("the store", () => {
  const modesIn = (folder: string) => {
    const files = readdirSync(folder).filter((name) => statSync(join(folder, name)).isFile());
    return Object.fromEntries([".", ...files].map((name) => [name, statSync(join(folder, name)).mode & 0o777]));
  };
  const closed = { ".": 0o700, "chela.sqlite": 0o600, "chela.sqlite-wal": 0o600, "chela.sqlite-shm": 0o600 };

  it("is its owner's alone, whatever the umask, and whatever its files were before", async () => {
    const umask = process.umask(0);
    onTestFinished(() => void process.umask(umask));
    const { store, stateDir } = await startAuth();
    await store({ a: apiKey("first-key") });
    expect(modesIn(stateDir)).toEqual(closed);
    for (const name of Object.keys(closed)) chmodSync(join(stateDir, name), 0o777);
    await store({ b: apiKey("second-key") });
    expect(modesIn(stateDir)).toEqual(closed);
    expect(readFileSync(join(stateDir, "chela.sqlite-wal"), "latin1")).toContain("second-key");
  });

  it("keeps no credential in a folder that all users share, and leaves that folder as it is", async () => {
    const { store, stored, stateDir } = await startAuth();
    await store({});
    chmodSync(stateDir, 0o1777);
    expect(await refusal(store({ a: apiKey("k") }))).toMatchObject({ code: "storage_failed" });
    expect([await stored(), statSync(stateDir).mode & 0o7777]).toEqual([{}, 0o1777]);
  });

  it("refuses what is malformed or too much, and loses no write that is made at the same time", async () => {
    const { store, stored } = await startAuth();
    const many = Object.fromEntries(Array.from({ length: 257 }, (_, n) => [n, apiKey("k")]));
    for (const bad of [
      { a: apiKey(" ") },
      { a: { ...apiKey("k"), type: "x" } },
      { "a\nb": apiKey("k") },
      { a: apiKey("k".repeat(70_000)) },
      many,
    ]) {
      expect(await refusal(store(bad))).toMatchObject({ code: "auth_profile_invalid" });
    }
    await Promise.all(["a", "b", "c"].map((id) => store({ [id]: apiKey(id) })));
    expect(Object.keys(await stored()).sort()).toEqual(["a", "b", "c"]);
  });
});

describe("a plugin", () => {
  it("writes and reads profiles through the SDK, by agent", async () => {
    const manifest = { providerAuthEnvVars: { acme: ["LISTED"] }, providerAuthAliases: { lite: "acme" } };
    const { inPlugin, keyOf, stateDir } = await startAuth({ manifest, config: twoAgents, env: { LISTED: "listed" } });
    const agentDir = join(stateDir, "agents/other/agent");
    await inPlugin(async () => {
      expect([getProviderEnvVars("lite"), sdk.resolveEnvApiKey("lite")]).toEqual([
        ["LISTED"],
        { apiKey: "listed", source: "env: LISTED" },
      ]);
      expect(sdk.isProviderApiKeyConfigured({ provider: "voice" })).toBe(false);
      expect(sdk.upsertApiKeyProfile({ provider: "voice", input: " spoken " })).toBe("voice:default");
      expect(
        await sdk.writeOAuthCredentials("acme", oauth("access", 9e12, { email: "a@b.c", accountId: "7" }), agentDir),
      ).toBe("acme:a@b.c");
      expect(sdk.isProviderApiKeyConfigured({ provider: "voice", agentDir })).toBe(true);
      expect(Object.keys(sdk.ensureAuthProfileStore(agentDir).profiles)).toEqual(["voice:default", "acme:a@b.c"]);
      expect(sdk.isProviderAuthProfileConfigured({ provider: "acme" })).toBe(false);
      expect(await sdk.resolveProviderAuthProfileApiKey({ provider: "lite", agentDir })).toBe("access");
      expect(sdkRuntime.resolveProviderAuthProfileMetadata({ provider: "acme", agentDir })).toEqual({
        profileId: "acme:a@b.c",
        accountId: "7",
      });
      expect((await sdkRuntime.resolveApiKeyForProvider({ provider: "voice" })).apiKey).toBe("spoken");
      const lack = await refusal(sdkRuntime.resolveApiKeyForProvider({ provider: "nobody" }));
      expect([sdkRuntime.isProviderAuthError(lack), lack.message]).toEqual([
        true,
        expect.stringContaining("paste-api-key"),
      ]);
    });
    expect((await keyOf("acme", { agentId: "other" })).apiKey).toBe("access");
  });

  it.each([
    ["api_key", "https://proxy.example", "stays"],
    ["oauth", "https://vendor.example", "is now"],
  ])("that signs in by %s leaves the provider at %s, and says so", async (kind, baseUrl, remark) => {
    const configPatch = { models: { providers: { acme: { baseUrl: "https://vendor.example", timeoutSeconds: 9 } } } };
    const auth = [
      {
        id: "m",
        label: "M",
        kind,
        run: () => ({ profiles: [{ profileId: "a", credential: apiKey("new") }], configPatch }),
      },
    ];
    const file = join(scratch(), "chela.json5");
    writeFileSync(file, JSON.stringify(written("old", { baseUrl: "https://proxy.example" })));
    const { inPlugin } = await startAuth({ provider: { auth }, config: file });
    const note = vi.fn();
    await inPlugin(() => runModelsAuthLoginFlow({ prompter: { note } } as any));
    const config = JSON5.parse(readFileSync(file, "utf8"));
    expect(config.models.providers.acme).toEqual({ apiKey: "old", baseUrl, timeoutSeconds: 9 });
    expect(note.mock.calls[0]?.[0]).toMatch(new RegExp(`baseUrl ${remark}.*\\n.*apiKey is set, and comes first`));
  });

  it("runs a sign-in with a prompter of its own, and a malformed result stores nothing", async () => {
    const run = async ({ prompter }) => ({
      profiles: [{ profileId: "acme:new", credential: apiKey(await prompter.text({ message: "Key?" })) }],
    });
    const auth = [
      { id: "bad", label: "Bad", run: () => ({ profiles: "none" }) },
      { id: "key", label: "Key", run },
    ];
    const { inPlugin, keyOf, stored } = await startAuth({ provider: { auth } });
    const prompter = { select: async () => "key", text: async ({ sensitive }) => `hidden-${sensitive}` };
    const login = (options) => inPlugin(() => runModelsAuthLoginFlow({ prompter, runtime: {}, ...options }));
    expect([(await refusal(login({ method: "bad" }))).code, await stored()]).toEqual(["auth_login_failed", {}]);
    expect(await refusal(login({ method: "other" }))).toMatchObject({ code: "auth_method_unknown" });
    expect(await login({})).toEqual({
      providerId: "acme",
      methodId: "key",
      profiles: [{ profileId: "acme:new", provider: "acme", mode: "api_key" }],
    });
    expect((await keyOf()).apiKey).toBe("hidden-true");
  });
});
