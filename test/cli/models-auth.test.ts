import { readFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { inline, startHost } from "../support/host.js";
import { writeFiles } from "../support/scratch.js";

const source = `
import { buildOauthProviderAuthResult, createProviderApiKeyAuthMethod } from "openclaw/plugin-sdk/provider-auth";
const key = createProviderApiKeyAuthMethod({
  providerId: "acme", methodId: "key", label: "Key", optionKey: "k", flagName: "--k", envVar: "ACME_KEY",
  promptMessage: "Key?", defaultModel: "acme/big",
});
const browser = { id: "browser", label: "Browser", kind: "oauth", run: async (ctx) => {
  const { onAuth, onPrompt } = ctx.oauth.createVpsAwareHandlers({ ...ctx, spin: ctx.prompter.progress("Starting") });
  await onAuth({ url: "https://acme.example/authorize" });
  const access = await onPrompt({ message: "The code" });
  const email = await ctx.prompter.text({ message: "Who are you?" });
  return buildOauthProviderAuthResult({
    providerId: "acme", defaultModel: "acme/plan", access, refresh: "the-refresh", expires: 4e12, email, notes: ["Welcome, " + access],
    configPatch: { ...ctx.config, models: { providers: { acme: { baseUrl: "https://plan.example" } } } },
  });
} };
export default (api) => api.registerProvider({ id: "acme", label: "Acme", auth: [key, browser] });`;

const start = () => {
  const me = user({ acme: { source, manifest: { providers: ["acme"], activation: { onStartup: false } } } });
  const file = join(me.home, ".chela/chela.json5");
  const own = `{\n  // Mine.\n  ui: { title: "\${TITLE}" },\n  agents: { defaults: { model: { primary: "old/one", fallbacks: ["old/two"] } } },`;
  writeFiles(me.home, { ".chela/chela.json5": readFileSync(file, "utf8").replace("{", () => own) });
  const auth = (args: string, input = "", env = {}) =>
    me.chela(`models auth ${args}`, { input, env: { TITLE: "t", ...env } });
  const text = () => readFileSync(file, "utf8");
  return { ...me, auth, text, config: () => JSON5.parse(text()) };
};

it("signs in from a pipe, and a running host has the key at once", async () => {
  const { auth, home, config, text } = start();
  const asker: any = {};
  await startHost({
    stateDir: join(home, ".chela"),
    plugins: [inline("asker", (api) => void Object.assign(asker, api.runtime.modelAuth))],
  });
  const keyInUse = async () => (await asker.resolveApiKeyForProvider({ provider: "acme" })).apiKey;

  const first = await auth("login --provider acme", "the-piped-key\n", { ACME_KEY: "not-this-one" });
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("acme:default (acme/api_key)") });
  expect([await keyInUse(), config().agents.defaults.model.primary]).toEqual(["the-piped-key", "old/one"]);

  const second = await auth("login --provider acme --method browser --set-default", "the-access-code\nme@x.y");
  expect(second.stderr).toMatch(/acme\.example\/authorize[\s\S]*Welcome/);
  expect(config()).toMatchObject({
    agents: { defaults: { model: { primary: "acme/plan", fallbacks: ["old/two"] } } },
    models: { providers: { acme: { baseUrl: "https://plan.example" } } },
    auth: { order: { acme: ["acme:me@x.y", "acme:default"] } },
  });
  expect(text()).toMatch(/\/\/ Mine\.[\s\S]*\$\{TITLE\}/);
  expect(await keyInUse()).toBe("the-access-code");

  const listed = await auth("list --json");
  expect(listed.json.profiles).toMatchObject([
    { id: "acme:default", type: "api_key" },
    { id: "acme:me@x.y", expiresAt: new Date(4e12).toISOString() },
  ]);
  expect(JSON.stringify([first, second, listed, text()])).not.toMatch(/the-piped-key|the-access-code|the-refresh/);

  expect(await auth("logout acme:me@x.y --yes")).toMatchObject({ code: 0 });
  expect([await keyInUse(), config().auth.order]).toEqual(["the-piped-key", { acme: ["acme:default"] }]);
}, 60_000);

it("stores a pasted token with its expiry, and replaces a pasted key", async () => {
  const { auth } = start();
  await auth("paste-token --provider Voice --expires-in 2d", "a-token\n");
  await auth("paste-api-key --provider acme --profile-id acme:work", "a-key");
  await auth("paste-api-key --provider acme", "another-key");
  expect((await auth("list")).stdout).toMatch(
    /^acme:work {2}acme\/api_key\nvoice:manual {2}voice\/token {2}expires \d+-.*\n$/,
  );
}, 60_000);

it("says what is wrong, and stores nothing", async () => {
  const { auth } = start();
  const cases = {
    "login --provider acme": "set ACME_KEY",
    "login --provider acme --method browser": "input ended",
    "login --provider nobody": "Name one of acme",
    "paste-api-key --provider acme": "No API key",
    "paste-token --provider acme --agent nobody": "it has main",
    "logout acme:default": "auth_profile_unknown",
  };
  for (const [args, reason] of Object.entries(cases)) {
    expect(await auth(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
  }
  expect((await auth("list --json")).json.profiles).toEqual([]);
}, 60_000);
