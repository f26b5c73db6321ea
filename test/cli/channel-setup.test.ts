import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { describe, expect, inject, it, onTestFinished } from "vitest";
import { createClient } from "../../src/adapters/rpc/public.js";
import { bundledChannel, channelSource } from "../channel-setup/support.js";
import { user } from "../support/cli.js";

const schema = { type: "object", properties: { port: { type: "integer" }, tls: { type: "boolean" } } };

const CONFIG = `config: {
  listAccountIds: (cfg) => Object.keys(cfg.channels?.chat?.accounts ?? { default: {} }),
  resolveAccount: (cfg) => cfg.channels?.chat ?? {},
  setAccountEnabled: ({ cfg, enabled }) => sdk.setSetupChannelEnabled(cfg, "chat", enabled),
  deleteAccount: ({ cfg }) => ({ ...cfg, channels: undefined }),
}`;

const SETUP = `setup: {
  ...sdk.createPatchedAccountSetupAdapter({
    channelKey: "chat",
    validateInput: ({ input }) => (input.token === "short" ? "That token is too short." : null),
    buildPatch: ({ token, port, tls }) => JSON.parse(JSON.stringify({ token, port, tls })),
  }),
  afterAccountConfigWritten: ({ accountId, runtime }) => runtime.log("written " + accountId),
}`;

/** A user who has the channel `chat`, whose setup entry has these members. Its config is given as text. */
const withChannel = (members: string, channels = "", source = `throw new Error("the full entry was imported");`) => {
  const channel = `import * as sdk from "openclaw/plugin-sdk/setup";
    import { defineChannelSetupContract } from "openclaw/plugin-sdk/channel-setup";
    export const plugin = ${channelSource("chat", `${CONFIG}, ${members}`)};`;
  const someone = user({
    chat: {
      source,
      manifest: { channels: ["chat"], channelConfigs: { chat: { schema } } },
      openclaw: { setupEntry: "./channel.js", channel: { id: "chat", aliases: ["talk"] } },
      files: { "channel.js": channel },
    },
  });
  const file = join(someone.home, ".chela/chela.json5");
  const write = (rest: string) =>
    writeFileSync(file, `{\n  plugins: { load: { paths: ["${someone.home}/plugins/chat"] } },\n  ${rest}\n}\n`);
  write(channels);
  const text = () => readFileSync(file, "utf8");
  return { ...someone, write, text, section: () => JSON5.parse(text()).channels?.chat };
};

describe("add, with flags", () => {
  it("writes through the channel's adapter, and keeps comments and references as a second account comes", async () => {
    const { chela, text, section } = withChannel(SETUP, `// Mine.\n  channels: { chat: { token: "\${FIRST}" } },`);
    const run = await chela("channels add talk --account Work --name W --token second --port 7 --tls false --json", {
      env: { FIRST: "the-first-token" },
    });
    expect(run).toMatchObject({ code: 0, json: { channel: "chat", accountId: "work" }, stderr: "written work\n" });
    expect(section()).toEqual({
      enabled: true,
      accounts: {
        default: { token: `\${FIRST}` },
        work: { name: "W", enabled: true, token: "second", port: 7, tls: false },
      },
    });
    expect(text()).toContain("// Mine.");
  });

  it.each([
    ["--channel chat --token short", /That token is too short.*channel_setup_refused/],
    ["chat --port many", /channels\.chat\.port .*channel_setup_refused/],
    ["chat --token t --prot=hush-hush", /has no use for --prot\./],
    ["chat --token t hush-hush", /too many arguments/],
    ["chatt --token t", /Did you mean "chat"/],
    ["--token t", /No channel is named/],
    ["chat", /needs a terminal/],
  ])("refuses %s, and writes nothing", async (flags, reason) => {
    const { chela, section } = withChannel(SETUP);
    const { code, stderr } = await chela(`channels add ${flags}`);
    expect([code, stderr, section()]).toEqual([1, expect.stringMatching(reason), undefined]);
    expect(stderr).not.toContain("hush-hush");
  });

  it("mends a section that keeps its plugin from loading", async () => {
    const { chela, section } = withChannel(SETUP, `channels: { chat: { port: "x", tls: "y" } },`);
    expect((await chela("channels add chat --port 1")).stderr).toMatch(/cannot start yet: channels\.chat\.tls/);
    expect((await chela("channels add chat --tls")).stderr).toBe("written default\n");
    expect(section()).toEqual({ enabled: true, port: 1, tls: true });
  });

  it("takes a contract's own flags and no others, shows them in help, and checks its variables", async () => {
    const { chela, section } = withChannel(`setupContract: defineChannelSetupContract({
      fields: {
        roomIds: { kind: "string-list", cli: { flags: "--room-ids <ids>", description: "rooms to join" } },
        useEnv: { kind: "boolean", envVars: ["CHAT_KEY"], cli: { flags: "--use-env", description: "" } },
      },
      adapter: sdk.createPatchedAccountSetupAdapter({ channelKey: "chat", buildPatch: ({ roomIds }) => ({ roomIds }) }),
    })`);
    expect((await chela("channels add chat --help")).stdout).toMatch(/--room-ids <ids> +rooms to join/);
    expect((await chela("channels add chat --token=hush-hush")).stderr).toMatch(/unknown option '--token' \[/);
    expect((await chela("channels add chat --use-env")).stderr).toMatch(/Set CHAT_KEY/);
    await chela("channels add chat --room-ids a,b");
    expect(section()).toEqual({ enabled: true, roomIds: ["a", "b"] });
  });

  it("says why a setup entry does not load", async () => {
    const { chela } = withChannel("broken: missing()");
    expect((await chela("channels add chat --token t")).stderr).toMatch(/channel\.js:\d+.*missing is not defined/);
  });

  it("runs no plugin that is denied", async () => {
    const { chela, configure } = withChannel(SETUP);
    configure({ plugins: { deny: ["chat"] } });
    expect((await chela("channels add chat --token t")).stderr).toMatch(/is off: it is in plugins\.deny/);
  });
});

it("remove disables an account, deletes it with --delete, and refuses one that is not there", async () => {
  const { chela, section } = withChannel("", `channels: { chat: { token: "t" } },`);
  expect((await chela("channels remove --channel chat --account nobody")).stderr).toMatch(/channel_account_not_found/);
  expect((await chela("channels remove other --channel chat")).stderr).toMatch(/Name one channel/);
  await chela("channels remove chat");
  expect(section()).toEqual({ token: "t", enabled: false });
  expect((await chela("channels remove --channel chat --delete --json")).json).toMatchObject({ deleted: true });
  expect(section()).toBeUndefined();
});

it("login and logout go through the full entry, and a running gateway follows", async () => {
  const members = `auth: { login: async ({ accountId, runtime }) => runtime.log("signing in " + accountId) },
    gateway: { logoutAccount: async () => ({ cleared: true }) }`;
  const source = `import { plugin } from "./channel.js"; export default (api) => api.registerChannel({ plugin });`;
  const { chela, start, write, section } = withChannel(members, "", source);
  const env = { CHELA_GATEWAY_TOKEN: "the-gateway-token" };
  const [, port] = await start("gateway run --port 0", env).sees(/Listening on http:\/\/127\.0\.0\.1:(\d+)/);
  write(`gateway: { port: ${port}, reload: { mode: "off" } },`);
  const login = await chela("channels login --channel chat", { env });
  expect(login).toMatchObject({ stderr: "signing in default\n", stdout: expect.stringMatching(/has taken it up/) });
  expect(section()).toEqual({ enabled: true });
  expect((await chela("channels logout", { env })).stdout).toMatch(/^Cleared .*\nThe gateway has stopped it/);
});

it("a deferred channel's routes and methods answer before its full entry has loaded, and that entry's after", async () => {
  const route = (says: string) =>
    `api.registerHttpRoute({ path: "/chat", auth: "plugin", handler: (_request, response) => {
      response.end("${says}"); globalThis.go?.(); return true; } });
    api.registerGatewayMethod("chat.which", () => "${says}");`;
  const openclaw = { startup: { deferConfiguredChannelFullLoadUntilAfterListen: true } };
  const full = `${route("full")} api.registerService({ id: "s", start: () => api.logger.info("it serves") });`;
  const chat = bundledChannel("chat", { openclaw, early: route("early"), full });
  const held = `${chat.source}\nawait new Promise((go) => { globalThis.go = go; console.error("importing"); });`;
  const { start } = user({ chat: { ...chat, source: held } }, { channels: { chat: { a: 1 } } });
  const { sees } = start("gateway run --port 0", { CHELA_GATEWAY_TOKEN: "the-gateway-token" });
  const [, url] = await sees(/Listening on (http:\/\/127\.0\.0\.1:\d+)/);
  const { call, close }: any = await createClient({ url, token: "the-gateway-token" });
  onTestFinished(close);
  await sees(/importing/);
  expect(await call("chat.which")).toBe("early");
  expect(await (await fetch(`${url}/chat`)).text()).toBe("early");
  await sees(/it serves/);
  expect(await (await fetch(`${url}/chat`)).text()).toBe("full");
  expect(await call("chat.which")).toBe("full");
});

describe.runIf(process.platform === "linux")("add, at a terminal", () => {
  /** Runs the CLI on a pseudo-terminal, and types each answer once its question is on the screen. */
  const converse = (home: string, args: string, dialogue: Array<[question: RegExp, keys: string]>) => {
    const command = `"${process.execPath}" "${inject("cli")}" ${args}`;
    const child = spawn("script", ["-qec", command, "/dev/null"], {
      env: { HOME: home, PATH: process.env.PATH, KEY: "from-env" },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    let [screen, unread] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => {
      screen += text;
      unread += text;
      if (!dialogue[0]?.[0].test(unread)) return;
      unread = "";
      child.stdin.write(dialogue.shift()?.[1]);
    });
    return new Promise<any>((resolve) => child.on("close", (code) => resolve({ code, screen, unanswered: dialogue })));
  };

  const DECLARATIVE = `${SETUP}, setupWizard: {
    channel: "chat",
    status: { configuredLabel: "ready", unconfiguredLabel: "needs a token", resolveConfigured: () => false },
    credentials: [{
      inputKey: "token", credentialLabel: "Token", inputPrompt: "Paste the token", helpLines: ["Ask the admin."],
      inspect: () => ({ accountConfigured: false, hasConfiguredValue: false }),
    }],
    textInputs: [{
      inputKey: "host", message: "Host", initialValue: () => "h.test",
      validate: ({ value }) => (value.includes("/") ? "No slashes." : undefined),
      applySet: ({ cfg, value }) => sdk.patchTopLevelChannelConfigSection({ cfg, channel: "chat", patch: { host: value } }),
    }],
    dmPolicy: sdk.createTopLevelChannelDmPolicy({
      channel: "chat", getCurrent: () => "pairing",
      promptAllowFrom: sdk.createTopLevelChannelParsedAllowFromPrompt({
        channel: "chat", defaultAccountId: "default", message: "Senders", parseEntries: (raw) => ({ entries: sdk.splitSetupEntries(raw) }),
      }),
    }),
  }`;

  it("asks a declarative wizard's questions, again after a bad answer, and never shows the secret", async () => {
    const { home, section } = withChannel(DECLARATIVE);
    const run = await converse(home, "channels add", [
      [/Which channel.*Choose one/s, "\r"],
      [/needs a token.*Ask the admin.*Choose one/s, "1\r"],
      [/Paste the token: /, "hush-hush\r"],
      [/Host \[h\.test\]: /, "a/b\r"],
      [/No slashes.*Host/s, "\r"],
      [/direct messages.*Choose one/s, "allowlist\r"],
      [/Senders: /, "ann, bob\r"],
    ]);
    expect(run).toMatchObject({ code: 0, unanswered: [], screen: expect.not.stringContaining("hush-hush") });
    expect(section()).toEqual({
      enabled: true,
      token: "hush-hush",
      host: "h.test",
      dmPolicy: "allowlist",
      allowFrom: ["ann", "bob"],
    });
  });

  it("stores a reference in place of the secret, and takes answers that are pasted at once", async () => {
    const { home, section } = withChannel(DECLARATIVE);
    await converse(home, "channels add chat", [[/Choose one/, "2\rUNSET\rKEY\rh\ropen\r"]]);
    expect(section()).toMatchObject({
      token: { source: "env", id: "KEY" },
      host: "h",
      dmPolicy: "open",
      allowFrom: ["*"],
    });
  });

  it.each([
    ["Ctrl-C", "\u0003"],
    ["Ctrl-D", "\u0004"],
  ])("writes nothing after %s", async (_name, key) => {
    const { home, section } = withChannel(DECLARATIVE);
    const run = await converse(home, "channels add chat", [
      [/Choose one/, "\r"],
      [/Paste the token: /, key],
    ]);
    expect([run.code, run.screen, section()]).toEqual([
      1,
      expect.stringContaining("channel_setup_cancelled"),
      undefined,
    ]);
  });

  it.each(["setupWizard", "onboarding"])("lets an imperative %s ask for itself", async (member) => {
    const { home, section } = withChannel(`${member}: {
      getStatus: async () => ({ configured: false, statusLines: ["Not yet."] }),
      configure: async ({ cfg, prompter }) => {
        const options = ["a", "b", "c"].map((value) => ({ value, label: value }));
        const patch = { rooms: await prompter.multiselect({ message: "Rooms", options }), tls: await prompter.confirm({ message: "TLS?" }) };
        return { cfg: sdk.patchTopLevelChannelConfigSection({ cfg, channel: "chat", patch }) };
      },
    }`);
    await converse(home, "channels add chat", [
      [/Not yet.*Choose any/s, "1, c\r"],
      [/TLS\? \[Y\/n\]/, "n\r"],
    ]);
    expect(section()).toEqual({ rooms: ["a", "c"], tls: false });
  });
});
