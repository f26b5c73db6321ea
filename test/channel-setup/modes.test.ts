import { readFileSync } from "node:fs";
import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { configFile, liveHost } from "../lifecycle/support.js";
import { echoSource, startHost, writePlugin } from "../support/host.js";
import { testHost } from "../support/kit.js";
import { scratch } from "../support/scratch.js";
import { bundledChannel, channelSource, RUNS } from "./support.js";

const plugin = (id: string, options = {}) => writePlugin(scratch(), id, bundledChannel(id, options));
const told = ({ logs }) => logs.map(({ message }) => message).filter((text) => /^(chat|other) /.test(text));
const withTool = { full: `api.registerTool(${echoSource("echo")});` };
const DEFERRED = { startup: { deferConfiguredChannelFullLoadUntilAfterListen: true } };

describe("which entry loads", () => {
  const loads = async (options, config = {}, env = {}) => {
    const host = await startHost({ plugins: [plugin("chat", options)], config, env });
    const isSetupOnly = host.logs.some(({ message }) => message.startsWith("Only its setup entry"));
    return isSetupOnly ? ["setup-only", ...told(host)] : told(host).slice(0, 1);
  };
  const waits = { activation: { onStartup: false } };
  const byEnv = { channel: { id: "chat", configuredState: { env: { allOf: ["A", "B"] } } } };

  it.each([
    ["the setup entry, with no section", {}, {}, {}, ["setup-only"]],
    ["the setup entry, with an empty section", {}, { channels: { chat: {} } }, {}, ["setup-only"]],
    ["the setup entry, when disabled", {}, { channels: { chat: { enabled: false, a: 1 } } }, {}, ["setup-only"]],
    ["the full one, when configured", {}, { channels: { chat: { a: 1 } } }, {}, ["chat full"]],
    ["the full one, with no setup entry", { openclaw: { setupEntry: undefined } }, {}, {}, ["chat full"]],
    ["the full one, when required", {}, { plugins: { entries: { chat: { required: true } } } }, {}, ["chat full"]],
    [
      "the full one, if it may guard",
      { manifest: { activation: { onCapabilities: ["hook"] } } },
      {},
      {},
      ["chat full"],
    ],
    ["neither, for one that waits", { manifest: waits }, {}, {}, []],
    [
      "the full one, for one that waited for this",
      { manifest: waits },
      { channels: { chat: { enabled: true } } },
      {},
      ["chat full"],
    ],
    [
      "the full one, by a variable",
      { manifest: { channelEnvVars: { chat: ["A", "B"] } } },
      {},
      { B: "1" },
      ["chat full"],
    ],
    ["the setup entry, by half of its variables", { openclaw: byEnv }, {}, { B: "1" }, ["setup-only"]],
    ["the full one, by all of its variables", { openclaw: byEnv }, {}, { A: "1", B: "1" }, ["chat full"]],
  ])("%s", async (_name, options, config, env, expected) =>
    expect(await loads(options, config, env)).toEqual(expected),
  );

  it("a bare { plugin } is registered by the host, and the full entry is never imported", async () => {
    const path = writePlugin(scratch(), "chat", {
      source: `throw new Error("imported");`,
      manifest: { channels: ["chat"] },
      openclaw: { setupEntry: "./setup.js" },
      files: {
        "setup.js": `import { defineSetupPluginEntry } from "openclaw/plugin-sdk/channel-core";
          export default defineSetupPluginEntry(${channelSource("chat")});`,
      },
    });
    const host = await startHost({ plugins: [path] });
    expect((await host.plugins.inspect("chat")).plugin).toMatchObject({ status: "loaded", channelIds: ["chat"] });
  });

  it("the test kit shows all that an unconfigured channel's plugin registers", async () => {
    const host = await testHost(plugin("chat", withTool));
    expect((await host.tools.list()).map(({ name }) => name)).toContain("echo");
  });
});

describe("deferred loading", () => {
  const config = { channels: { chat: { a: 1 } } };
  const deferred = (options = {}) => plugin("chat", { ...withTool, openclaw: DEFERRED, ...options });

  it.scoped("starts no account of the setup entry's, and loads the full one once the gateway listens", () =>
    Effect.gen(function* () {
      const host = yield* liveHost([deferred(RUNS)], config);
      yield* host.lifecycle.readyToListen;
      expect([told(host), host.lifecycle.isStarted()]).toEqual([["chat setup-runtime"], false]);
      yield* host.serve();
      yield* host.said.until('chat starts {"a":1}');
      yield* host.lifecycle.started;
      expect(told(host)).toEqual(["chat setup-runtime", "chat full", 'chat starts {"a":1}']);
      expect(host.lifecycle.isStarted()).toBe(true);
    }),
  );

  it.scoped("loads the full entry for a call that comes first, and only once", () =>
    Effect.gen(function* () {
      const host = yield* liveHost([deferred()], config);
      const answers = yield* Effect.all([host.call("echo", { n: 1 }), host.call("echo", { n: 2 })], { concurrency: 2 });
      expect(answers).toEqual([{ n: 1 }, { n: 2 }]);
      expect(told(host).filter((line) => line === "chat full")).toHaveLength(1);
    }),
  );

  it("gives a host with no port the full entry", async () => {
    expect(told(await startHost({ plugins: [deferred()], config }))).toContain("chat full");
  });

  it("sets the plugin aside if its full entry fails", async () => {
    const host = await startHost({ plugins: [deferred({ full: `throw new Error("late");` })], config });
    expect((await host.plugins.inspect("chat")).plugin).toMatchObject({ status: "error" });
  });
});

describe("a changed config", () => {
  it.scoped("takes a channel from set-up to running and back, one generation at a time, and leaves the others", () =>
    Effect.gen(function* () {
      const other = { other: { b: 1 } };
      const host = yield* liveHost([plugin("chat", RUNS), plugin("other", RUNS)], { channels: other });
      yield* host.serve();
      yield* host.said.until('other starts {"b":1}');
      for (const chat of [{ a: 1 }, { a: 2 }]) {
        host.configure({ channels: { ...other, chat } });
        expect((yield* host.reload()).pluginIds).toEqual(["chat"]);
        yield* host.said.until(`chat starts ${JSON.stringify(chat)}`);
      }
      host.configure({ channels: { ...other, chat: { a: 2, enabled: false } } });
      yield* host.reload();
      expect(told(host)).toEqual([
        ...["other full", 'other starts {"b":1}', "chat full", 'chat starts {"a":1}'],
        ...["chat full", "chat stops", 'chat starts {"a":2}', "chat stops"],
      ]);
    }),
  );

  const members = `reload: { configPrefixes: ["web"], noopPrefixes: ["channels.chat.calm", "channels.chat.enabled"] }`;
  it.scoped.each([
    [{ web: { a: 1 } }, {}, ["chat"]],
    [{ accessGroups: { a: {} } }, {}, ["chat"]],
    [{}, { calm: 1 }, []],
    [{}, { enabled: false }, ["chat"]],
  ])("follows the channel's prefixes, but never stays in the wrong mode: %j", ([top, section, reloaded]) =>
    Effect.gen(function* () {
      const host = yield* liveHost([plugin("chat", { members })], { channels: { chat: { a: 1 } } });
      host.configure({ ...top, channels: { chat: { a: 1, ...section } } });
      expect(yield* host.reload()).toMatchObject({ pluginIds: reloaded, restartRequired: false });
    }),
  );
});

describe("a channel's section", () => {
  const schema = { type: "object", properties: { port: { type: "integer" }, key: { type: "string" } } };
  const checked = { manifest: { channelConfigs: { chat: { schema, uiHints: { url: { sensitive: true } } } } } };
  const ref = (id: string) => ({ source: "env", provider: "default", id });
  const diagnosticsOf = ({ logs }) => logs.flatMap(({ diagnostic }) => diagnostic ?? []);

  it("that breaks the schema sets aside its plugin alone, and names the field", async () => {
    const config = { channels: { chat: { port: "x" }, other: { b: 1 } } };
    const host = await startHost({ plugins: [plugin("chat", checked), plugin("other")], config });
    expect(diagnosticsOf(host)).toMatchObject([
      { pluginId: "chat", code: "plugin_config_invalid", message: expect.stringContaining("channels.chat.port") },
    ]);
    expect(told(host).filter((line) => line.endsWith("full"))).toEqual(["other full"]);
  });

  it("that no plugin declares is an error, unlike the shared keys", async () => {
    const config = { channels: { chatt: {}, defaults: {}, modelByChannel: {} } };
    expect(diagnosticsOf(await startHost({ plugins: [plugin("chat")], config }))).toMatchObject([
      { code: "config_unknown_id", fix: 'Did you mean "chat"?' },
    ]);
  });

  it("has its references resolved and concealed, but for those that nothing uses, and never written back", async () => {
    const section = {
      pin: ref("PIN"),
      url: "https://h.test/hook",
      accounts: { off: { enabled: false, pin: ref("UNSET") } },
    };
    const file = configFile({ channels: { chat: section } });
    const full = `api.registerTool({ ...${echoSource("edit")}, execute: async () => {
      const { pin, url } = api.runtime.config.current().channels.chat;
      api.logger.info("chat has " + pin + " " + url);
      await api.runtime.config.mutateConfigFile({ mutate: (draft) => { draft.channels.chat.copy = pin; } });
      return { content: [], details: pin.length };
    } });`;
    const host = await startHost({
      plugins: [plugin("chat", { ...checked, full })],
      config: file.path,
      env: { PIN: "open-sesame" },
    });
    expect((await host.tools.invoke("edit", {})).details).toBe(11);
    expect(told(host)).toContain("chat has *** ***");
    expect(readFileSync(file.path, "utf8")).not.toContain("open-sesame");
  });

  it("with a reference that cannot be resolved starts nothing, unless it is disabled", async () => {
    const start = (more) =>
      startHost({ plugins: [plugin("chat", checked)], config: { channels: { chat: { key: ref("UNSET"), ...more } } } });
    const host = await start({});
    expect([told(host), diagnosticsOf(host)]).toMatchObject([
      [],
      [{ message: expect.stringContaining("channels.chat.key") }],
    ]);
    expect(diagnosticsOf(await start({ enabled: false }))).toEqual([]);
  });
});
