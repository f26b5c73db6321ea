import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it, vi } from "vitest";
import * as auth from "../../src/adapters/plugin-sdk/provider-auth.js";
import * as runtime from "../../src/adapters/plugin-sdk/provider-auth-runtime.js";
import * as oauth from "../../src/adapters/plugin-sdk/provider-oauth-runtime.js";
import { patched, withoutProfile, withProfile } from "../../src/domain/auth/config-edits.js";
import { namesIn } from "../../src/domain/auth/names.js";
import { profileOrder } from "../../src/domain/auth/profiles.js";
import { sourcesOf } from "../../src/domain/auth/sources.js";
import { fc } from "../support/property.js";

const id = fc.constantFrom("a", "b", "c", "d");
const credential = fc.record({
  type: fc.constantFrom("api_key", "token", "oauth"),
  provider: fc.constantFrom("acme", "ACME", "other"),
  expires: fc.constantFrom(undefined, 5, 50),
  ...Object.fromEntries(["key", "token", "access"].map((name) => [name, fc.constant("secret")])),
});
const profiles: fc.Arbitrary<any> = fc.dictionary(id, credential);
const selection = (profiles, auth?) => ({
  store: { version: 1, profiles },
  names: namesIn([]),
  provider: "acme",
  auth,
  now: 10,
});

describe("the order of profiles", () => {
  it("has only the provider's own that have not expired, OAuth first", () =>
    fc.assert(
      fc.property(profiles, (all) => {
        const chosen = profileOrder(selection(all)).map((id) => all[id]);
        const serves = ({ provider, type, expires }: any) =>
          provider !== "other" && !(type === "token" && expires === 5);
        expect(new Set(chosen)).toEqual(new Set(Object.values(all).filter(serves)));
        expect(chosen.map(({ type }) => type[0]).join("")).toMatch(/^o*t*a*$/);
      }),
    ));

  it("is the written one, with nothing that it leaves out", () =>
    fc.assert(
      fc.property(profiles, fc.uniqueArray(id), (all, written) => {
        const usable = profileOrder(selection(all));
        expect(profileOrder(selection(all, { order: { Acme: written } }))).toEqual(
          written.filter((id) => usable.includes(id)),
        );
      }),
    ));

  it("has an agent's own before the default agent's, whatever is written", () =>
    fc.assert(
      fc.property(profiles, fc.option(fc.uniqueArray(id)), fc.uniqueArray(id), (all, acme, others) => {
        const inherited = new Set<string>(others);
        const chosen = profileOrder({ ...selection(all, { order: { acme } }), inherited });
        expect(chosen.map((id) => Number(inherited.has(id))).join("")).toMatch(/^0*1*$/);
      }),
    ));

  it("has a profile once it is listed, and the config forgets it once it is removed", () =>
    fc.assert(
      fc.property(profiles, fc.option(fc.uniqueArray(id)), (all, written) => {
        const listing = { profileId: "new", provider: "acme", mode: "api_key" } as const;
        const config = withProfile(written ? { auth: { order: { acme: written } } } : {}, listing);
        const stored = { ...all, new: { type: "api_key", provider: "acme", key: "k" } };
        expect(profileOrder(selection(stored, config.auth))[0]).toBe("new");
        expect(JSON.stringify(withoutProfile(config, "new"))).not.toMatch(/new|\[\]/);
      }),
    ));

  it("never mixes with another kind of source", () =>
    fc.assert(
      fc.property(profiles, fc.constantFrom(undefined, "key", "a", "custom-local"), (all, written) => {
        const sources = sourcesOf({ ...selection(all), written, variables: ["KEY"], env: { KEY: "k" } });
        expect(new Set(sources.map(({ kind }) => kind)).size).toBeLessThan(2);
      }),
    ));
});

it("a config patch merges records, replaces lists, and cannot reach a prototype", () => {
  const patch = JSON.parse('{ "a": { "list": [3], "new": 1 }, "__proto__": { "polluted": true } }');
  const result: any = patched({ a: { list: [1, 2], kept: 1 } }, patch);
  expect([result.a, result.polluted]).toEqual([{ list: [3], kept: 1, new: 1 }, undefined]);
});

/** The expected values are what OpenClaw 2026.9.6 gives. */
describe("the SDK", () => {
  const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.x`;
  const keyRef = { source: "env", provider: "default", id: "K" };

  it.each<[(input: any) => unknown, unknown[], unknown[]]>([
    [auth.formatApiKeyPreview, ["", "a", "abc", "abcdefgh", "abcdefghi"], ["…", "a…", "ab…c", "ab…gh", "abcd…fghi"]],
    [
      auth.isNonSecretApiKeyMarker,
      ["oauth:x", "ollama-local", "OPENAI_API_KEY", "ACME_API_KEY", "sk-1"],
      [true, true, true, false, false],
    ],
    [
      (name) => auth.buildTokenProfileId({ provider: "Acme", name }),
      ["", "My Name!"],
      ["acme:default", "acme:my-name"],
    ],
    [(input) => auth.buildApiKeyCredential("a", input), [" k ", `\${K}`], [{ key: "k" }, { keyRef }]],
    [
      (expires) => auth.hasUsableOAuthCredential({ type: "oauth", access: "a", expires } as any, { now: 0 }),
      [300_001, 300_000, undefined],
      [true, false, false],
    ],
    [
      (claims) => auth.resolveOpenAICodexAuthIdentity({ access: jwt(claims) }).profileName,
      [{ sub: "s", iss: "i" }, { "https://api.openai.com/profile": { email: "E@x" } }],
      ["id-aXxz", "E@x"],
    ],
    [
      auth.deriveCopilotApiBaseUrlFromToken,
      ["a;proxy-ep=proxy.x.githubcopilot.com;b", "proxy-ep=proxy.x.example"],
      ["https://api.x.githubcopilot.com", null],
    ],
    [auth.normalizeGithubCopilotDomain, ["Acme.ghe.com", "a.b.ghe.com"], ["acme.ghe.com", "github.com"]],
    [
      oauth.parseOAuthAuthorizationInput,
      [" abc ", "http://l/cb?code=c", "c#s", "code=c&state=s"],
      [{ code: "abc" }, { code: "c" }, { code: "c", state: "s" }, { code: "c", state: "s" }],
    ],
    [
      (value) => oauth.resolveOAuthTokenExpiresAt(value, { nowMs: 1000, refreshSkewMs: 10 }),
      ["60", 1.5, 0],
      [60_990, undefined, undefined],
    ],
    [
      (input) => "error" in runtime.parseOAuthCallbackInput(input),
      ["c", "http://l/?code=c", "http://l/?code=c&state=s"],
      [true, true, false],
    ],
    [
      runtime.buildOAuthCallbackOriginResolver(["a.com"]),
      ["https://a.com", "http://a.com", "https://a.com:8"],
      ["https://a.com", undefined, undefined],
    ],
  ])("gives what OpenClaw does (%#)", (call, inputs, outputs) =>
    expect(inputs.map((input) => call(input))).toMatchObject(outputs),
  );

  it("builds an OAuth result", () =>
    expect(
      auth.buildOauthProviderAuthResult({
        providerId: "a",
        defaultModel: "a/m",
        access: "x",
        email: "e@x",
        expires: Number.NaN,
      }),
    ).toStrictEqual({
      profiles: [{ profileId: "a:e@x", credential: { type: "oauth", provider: "a", access: "x", email: "e@x" } }],
      configPatch: { agents: { defaults: { models: { "a/m": {} } } } },
      defaultModel: "a/m",
    }));

  it("keeps the padding of a pasted key", () => expect(auth.normalizeApiKeyInput("abc123==")).toBe("abc123=="));

  it("changes keys for a rate limit, and for nothing else", async () => {
    const execute = vi.fn((key) => (key === "good" ? Promise.resolve(key) : Promise.reject(new Error(key))));
    const rotate = (...apiKeys) => runtime.executeWithApiKeyRotation({ provider: "a", apiKeys, execute });
    expect(await rotate("429", "429", "good")).toBe("good");
    await expect(rotate("401", "good")).rejects.toThrow("401");
    expect(execute.mock.calls.flat()).toEqual(["429", "good", "401"]);
  });

  describe("awaits a redirect", () => {
    const wait = async (more = {}) => {
      const probe = createServer().listen(0, "127.0.0.1");
      await once(probe, "listening");
      const { port } = probe.address() as any;
      await once(probe.close(), "close");
      const redirectUri = `http://127.0.0.1:${port}/cb`;
      const given = {
        port,
        redirectUri,
        callbackPath: "/cb",
        expectedState: "s",
        timeoutMs: 60_000,
        successTitle: "<b>",
      };
      let result: Promise<unknown> = Promise.resolve();
      await new Promise((onProgress) => {
        result = runtime.waitForLocalOAuthCallback({ ...given, onProgress, ...more }).catch((error) => error);
      });
      return { result, visit: (query) => fetch(`${redirectUri}?${query}`) };
    };

    it("with the right state only, and then stops listening", async () => {
      const { result, visit } = await wait();
      for (const query of ["code=x&state=wrong", "error=denied", "state=s"])
        expect((await visit(query)).status).toBe(400);
      expect(await (await visit("code=c&state=s")).text()).toContain("&lt;b&gt;");
      expect(await result).toEqual({ code: "c", state: "s" });
      await expect(visit("code=c&state=s")).rejects.toThrow();
    });

    it("until it is refused or cancelled", async () => {
      const refused = await wait();
      await refused.visit("error=access_denied&state=s");
      expect(String(await refused.result)).toContain("access_denied");
      expect(String(await (await wait({ signal: AbortSignal.abort() })).result)).toContain("cancelled");
    });
  });
});
