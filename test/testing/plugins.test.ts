import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { createTestHost, loadPlugin } from "../../src/adapters/testing/public.js";
import { echoSource, echoTool, refusal, writePlugin } from "../support/host.js";
import { entry, testHost } from "../support/kit.js";
import { scratch } from "../support/scratch.js";

const WORD_COUNT = "examples/plugins/word-count";
const names = async (host) => (await host.tools.list()).map(({ name }) => name);
const offering = (name: string) => `export default (api) => api.registerTool(${echoSource(name)});`;

describe("naming the plugin", () => {
  it.each([WORD_COUNT, pathToFileURL(WORD_COUNT), pathToFileURL(WORD_COUNT).href, { path: WORD_COUNT }])(
    "takes a folder as %s",
    async (plugin) => {
      const host = await testHost(plugin, { pluginConfig: { wordsPerMinute: 60 } });
      expect((await host.tools.invoke("word_count", { text: "a b" })).details).toEqual({ words: 2, seconds: 2 });
    },
  );

  it("takes an entry, a module that exports one, or an entry with its manifest", async () => {
    const plugin = entry((api) => api.registerTool(echoTool("t")));
    for (const given of [
      plugin,
      { default: plugin },
      { default: plugin, path: "/hook" },
      { entry: plugin.register, manifest: { id: "p" } },
    ])
      expect(await names(await testHost(given))).toEqual(["t"]);
  });

  it("loads a folder's source, unless it has none or the build is asked for", async () => {
    const files = { "index.ts": offering("source"), "dist/index.js": offering("built") };
    const openclaw = { extensions: ["./index.ts"], runtimeExtensions: ["./dist/index.js"] };
    const both = writePlugin(scratch(), "p", { openclaw, files });
    const published = writePlugin(scratch(), "p", { openclaw, files: { "dist/index.js": offering("built") } });
    const hosts = [await testHost(both), await testHost(both, { built: true }), await testHost(published)];
    expect(await Promise.all(hosts.map(names))).toEqual([["source"], ["built"], ["built"]]);
    expect(readdirSync(both).sort()).toEqual(["dist", "index.js", "index.ts", "openclaw.plugin.json", "package.json"]);
  });

  it("gives each host its own modules, and sees an edit", async () => {
    const source = `let loads = 0; export default (api) => api.logger.info(++loads);`;
    const dir = writePlugin(scratch(), "p", { source });
    const said = async () => (await testHost(dir)).logs.find(({ source }) => source === "p").message;
    expect([await said(), await said()]).toEqual(["1", "1"]);
    writeFileSync(join(dir, "index.js"), source.replace("0", "6"));
    expect(await said()).toBe("7");
  });

  it("rejects with the cause and the place if the plugin cannot be loaded", async () => {
    const dir = writePlugin(scratch(), "p", { source: `export default () => {\n  throw new Error("No.");\n};` });
    expect(await refusal(testHost(dir))).toMatchObject({
      code: "plugin_register_failed",
      message: expect.stringMatching(/index\.js:2:\d+: register\(\) failed: No\./),
    });
    const badConfig = await refusal(testHost(WORD_COUNT, { pluginConfig: { wordsPerMinute: 0 } }));
    expect(badConfig).toMatchObject({ code: "plugin_config_invalid", pluginId: "word-count" });
    expect(await refusal(testHost(join(dir, "nothing")))).toMatchObject({ code: "plugin_path_missing" });
  });

  it.each([
    [undefined, {}, "plugin must be"],
    [[], {}, "plugin must not be empty"],
    [{ id: "p" }, {}, "with a register function"],
    [Promise.resolve({}), {}, "await it"],
    [new URL("https://example.invalid/p"), {}, "file URL"],
    [{ path: WORD_COUNT, bundle: true }, {}, "plugin.bundle is unknown: use bundled"],
    [WORD_COUNT, { pluginconfig: {} }, "options.pluginconfig is unknown: use pluginConfig"],
    [WORD_COUNT, { config: { wordsPerMinute: 1 } }, "use pluginConfig"],
    [WORD_COUNT, { config: { plugins: { allow: ["other"] } }, log() {} }, "disabled: it is not in plugins.allow"],
    [WORD_COUNT, { pluginConfig: "x" }, "options.pluginConfig"],
    [WORD_COUNT, { model: "Hi" }, "options.model"],
    [WORD_COUNT, { now: new Date("never") }, "options.now"],
  ])("refuses bad arguments: %j, %j", async (plugin: any, options: any, cause) => {
    const error = await refusal(createTestHost(plugin, options));
    expect(error).toMatchObject({ code: "request_invalid", message: expect.stringContaining(cause) });
  });
});

describe("its surroundings", () => {
  it("shows the plugin nothing of the user's config or variables", async () => {
    const home = scratch({ "chela.json5": "{ tools: { deny: ['t'] } }" });
    vi.stubEnv("CHELA_CONFIG_PATH", join(home, "chela.json5"));
    vi.stubEnv("MINE", "mine");
    let seen: any;
    const plugin = entry((api) => {
      seen = api.pluginConfig;
      api.registerTool(echoTool("t"));
    });
    const pluginConfig = { given: "${GIVEN}" };
    const host = await testHost(plugin, { pluginConfig, env: { GIVEN: "given" }, config: { other: "${MINE}" } });
    vi.unstubAllEnvs();
    expect([seen, await names(host)]).toEqual([{ given: "given" }, ["t"]]);
    expect(await host.diagnostics()).toContainEqual(expect.objectContaining({ code: "config_env_missing" }));
  });

  it("keeps stores, files, sessions and config edits over a restart, and clears them away at the end", async () => {
    let api: any;
    const starts: string[] = [];
    const plugin = entry((given) => {
      api = given;
      api.registerService({ id: "s", start: () => void starts.push("start"), stop: () => void starts.push("stop") });
    });
    const notes = () => api.runtime.state.openKeyedStore({ namespace: "notes", maxEntries: 5 });
    const host = await testHost(plugin, { model: ["Noted."], pluginConfig: { size: 1 } });
    const { chat } = host;
    await notes().register("a", 1);
    mkdirSync(api.runtime.state.resolveStateDir(), { recursive: true });
    await api.runtime.config.mutateConfigFile({
      mutate: (draft) => Object.assign(draft.plugins.entries.p.config, { b: 2 }),
    });
    await chat.send("Hello");

    await host.restart();
    expect(starts).toEqual(["start", "stop", "start"]);
    expect([await notes().lookup("a"), api.pluginConfig, existsSync(host.stateDir)]).toEqual([
      1,
      { size: 1, b: 2 },
      true,
    ]);
    expect(await chat.history()).toHaveLength(2);
    await host.restart({ pluginConfig: { size: 3 } });
    expect(api.pluginConfig).toEqual({ size: 3 });

    await testHost(plugin);
    expect(await notes().lookup("a")).toBeUndefined();
    await host.close();
    expect(existsSync(dirname(host.stateDir))).toBe(false);
  });

  it.each([
    ["a service's context", (api, write) => api.registerService({ id: "s", start: (ctx) => write(ctx.stateDir) })],
    ["resolveStateDir", (api, write) => write(api.runtime.state.resolveStateDir())],
  ])("has the state folder there by the time that %s names it", async (_name, use) => {
    const host = await testHost(entry((api) => use(api, (dir) => writeFileSync(join(dir, "mine"), ""))));
    expect(readdirSync(host.stateDir)).toEqual(["mine"]);
  });

  it("reloads the plugin when its config is changed, and keeps that config when the rest is replaced", async () => {
    const seen: unknown[] = [];
    const plugin = entry((api) => {
      seen.push(api.pluginConfig);
      api.registerTool(echoTool("t"));
    });
    const host = await testHost(plugin, { pluginConfig: { n: 1 } });
    await host.configure({ pluginConfig: { n: 2 } });
    await host.configure({ config: { tools: { deny: ["t"] } } });
    expect([seen, await names(host)]).toEqual([[{ n: 1 }, { n: 2 }], []]);
  });

  it("rejects a change that the plugin cannot take, and takes the next", async () => {
    const host = await testHost(WORD_COUNT, { pluginConfig: { wordsPerMinute: 60 } });
    const seconds = async () => (await host.tools.invoke("word_count", { text: "a b" })).details.seconds;
    const [bad, good] = [0, 30].map((wordsPerMinute) => ({ pluginConfig: { wordsPerMinute } }));
    expect((await refusal(host.configure(bad))).message).toMatch(/serves as it was.*wordsPerMinute/);
    expect(await seconds()).toBe(2);
    await host.configure(good);
    expect(await seconds()).toBe(4);
    expect(await refusal(host.restart(bad))).toMatchObject({ code: "plugin_config_invalid" });
    await host.restart(good);
    expect(await seconds()).toBe(4);
    expect((await refusal(host.configure({ wordsPerMinute: 1 }))).message).toMatch(/one of pluginConfig, config/);
  });

  it("leaves no service running, however restarts and closing overlap", async () => {
    const heard: string[] = [];
    let onStart = () => {};
    const plugin = entry((api) => {
      const start = () => {
        heard.push(`start ${api.pluginConfig.n}`);
        onStart();
      };
      api.registerService({ id: "s", start, stop: () => void heard.push("stop") });
    });
    const host = await testHost(plugin, { pluginConfig: { n: 0 } });
    await Promise.all([1, 2].map((n) => host.restart({ pluginConfig: { n } })));
    onStart = () => void host.close();
    await host.restart({ pluginConfig: { n: 3 } });
    await host.close();
    for (const late of [host.restart(), host.configure({}), host.clock.advance(1), host.cli("p")].map(refusal))
      expect(await late).toMatchObject({ code: "host_closed" });
    expect(heard).toEqual([0, 1, 2, 3].flatMap((n) => [`start ${n}`, "stop"]));
  });

  it("holds no timer that would keep a process alive, if the test forgets to close it", async () => {
    const setInterval = vi.spyOn(globalThis, "setInterval");
    await (await testHost(WORD_COUNT)).idle();
    expect(setInterval).not.toHaveBeenCalled();
    setInterval.mockRestore();
  });

  it("has a state folder for the test to put files in", async () => {
    expect(readdirSync((await testHost(WORD_COUNT)).stateDir)).toEqual([]);
  });

  it("prints a handler's fault, unless the test takes the log", async () => {
    const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const plugin = entry((api) => api.on("session_start", () => Promise.reject(new Error("Oops."))));
    for (const log of [undefined, () => {}])
      await (await testHost(plugin, { log })).hooks.run("session_start", { sessionId: "s" }, {});
    const printed = write.mock.calls.map(([text]) => text);
    write.mockRestore();
    expect(printed).toEqual([expect.stringMatching(/Oops.*hook_failed/)]);
  });
});

describe("loading in one mode", () => {
  const start = vi.fn();
  const plugin = entry((api) => {
    api.registerCli(() => {}, { commands: ["hello"] });
    api.registerService({ id: "s", start });
    if (api.registrationMode === "full") api.registerTool(echoTool("t"));
    if (api.registrationMode === "setup-only") throw new Error("Not now.");
  });

  it("gives what the mode accepts, and starts nothing", async () => {
    expect((await loadPlugin(plugin, "cli-metadata")).registered).toEqual({ registerCli: ["hello"] });
    const full = await loadPlugin(plugin, "full");
    expect(full).toMatchObject({ status: "loaded", registered: { registerService: ["s"], registerTool: ["t"] } });
    expect(full.registrations("registerService")).toEqual([[{ id: "s", start }]]);
    expect(start).not.toHaveBeenCalled();
  });

  it("gives a failure as a diagnostic, and refuses a mode that is none", async () => {
    expect(await loadPlugin(plugin, "setup-only")).toMatchObject({
      status: "error",
      registered: {},
      diagnostics: [{ code: "plugin_register_failed" }],
    });
    expect(await refusal(loadPlugin(plugin, "all" as any))).toMatchObject({ code: "request_invalid" });
  });
});
