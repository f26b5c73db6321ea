import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { trace, traced, user } from "../support/cli.js";
import { echoSource, writePlugin } from "../support/host.js";
import { writeFiles } from "../support/scratch.js";

const keysOf = (text: string) => expect.arrayContaining(text.split(" "));

const lab = {
  manifest: { name: "Lab", description: "Tries \u001b[31mthings\u001b[0m", contracts: { tools: ["echo"] } },
  source: traced(
    "lab",
    `api.registerTool(${echoSource("echo")});
    api.on("before_tool_call", () => {});
    api.registerService({ id: "sync", start() {} });
    api.registerGatewayMethod("lab.ping", () => {});
    api.registerCommand({ name: "labcmd", description: "Chat", handler() {} });
    api.registerWidgetPresenter({ target: "panel" });
    api.registerCli(() => {}, { commands: ["lab"] });`,
  ),
};
const off = { plugins: { entries: { off: { enabled: false } } } };

describe("plugins list", () => {
  it("has OpenClaw's shape, tells each plugin's state, and imports none", async () => {
    const broken = { files: { "openclaw.plugin.json": '{ "id": ' } };
    const { chela, home } = user({ lab, off: {}, broken }, off);
    const [json, text, enabled] = await Promise.all([
      chela("plugins list --json"),
      chela("plugins list"),
      chela("plugins list --enabled --verbose"),
    ]);
    expect(json).toMatchObject({ code: 0, stderr: "" });
    expect(Object.keys(json.json)).toEqual(["workspaceDir", "workspaceScope", "registry", "plugins", "diagnostics"]);
    expect(json.json.registry).toEqual({ source: expect.any(String), diagnostics: [] });
    const [first, ...others] = json.json.plugins;
    expect(Object.keys(first)).toEqual(
      keysOf(
        "id name version description format source rootDir origin trust enabled compat status toolNames hookNames " +
          "channelIds providerIds webSearchProviderIds cliCommands services commands httpRoutes hookCount " +
          "configSchema contracts dependencyStatus",
      ),
    );
    expect(first).toMatchObject({ id: "lab", status: "loaded", imported: false, hookCount: 0, toolNames: ["echo"] });
    expect(others.map(({ id, status }) => `${id} ${status}`)).toEqual(["off disabled", "broken error"]);
    expect(json.json.diagnostics).toMatchObject([
      { level: "error", pluginId: "broken", source: expect.any(String), code: "manifest_invalid" },
    ]);

    expect(text.stdout).toMatch(/^lab +enabled +1\.0\.0 +Tries things$/m);
    expect(text.stdout).toMatch(/openclaw\.plugin\.json:1:\d+: .*\n +Fix: /);
    expect(enabled.stdout).toContain(join(home, "plugins/lab/index.js"));
    expect(enabled.stdout).not.toMatch(/^off /m);
  });
});

describe("plugins inspect", () => {
  it("reads the manifest, and with --runtime loads that plugin alone, in discovery mode", async () => {
    const { chela } = user({ lab, other: { source: traced("other") } });
    const [cold, json, text] = await Promise.all([
      chela("plugins info lab"),
      chela("plugins inspect lab --runtime --json"),
      chela("plugins inspect lab --runtime"),
    ]);
    expect(cold.stderr).toBe("");
    expect(cold.stdout).toMatch(/Status +enabled.*Add --runtime/s);

    expect(trace(json, "mode")).toEqual(["lab discovery"]);
    expect(Object.keys(json.json)).toEqual(
      keysOf(
        "workspaceDir plugin shape capabilityMode capabilityCount capabilities typedHooks customHooks tools commands " +
          "cliCommands services decisions gatewayDiscoveryServices gatewayMethods mcpServers lspServers " +
          "httpRouteCount bundleCapabilities diagnostics policy compatibility",
      ),
    );
    expect(json.json).toMatchObject({
      plugin: { id: "lab", imported: true, hookCount: 1 },
      typedHooks: [{ name: "before_tool_call" }],
      tools: [{ names: ["echo"] }],
      commands: ["labcmd"],
      cliCommands: ["lab"],
      services: ["sync"],
      gatewayMethods: ["lab.ping"],
    });
    expect(text.stdout).toMatch(/registerTool\(echo\) +active/);
    expect(text.stdout).toMatch(/registerService\(sync\) +active/);
    expect(text.stdout).toMatch(/registerWidgetPresenter\(panel\) +inactive: \w/);
    expect(text.stdout.match(/registerCommand/g)).toHaveLength(1);
  });

  it("gives each plugin one of four classes", async () => {
    const provider = (id) => `api.registerProvider({ id: "${id}", label: "P", auth: [] });`;
    const speech = `api.registerSpeechProvider({ id: "s", label: "S", isConfigured() {}, synthesize() {} });`;
    const { chela } = user({
      plain: { source: traced("plain", provider("a")) },
      hybrid: { source: traced("hybrid", provider("b") + speech), manifest: { contracts: { speechProviders: ["s"] } } },
      hooks: { source: traced("hooks", `api.on("before_tool_call", () => {});`) },
      lab,
    });
    const { json } = await chela("plugins inspect --all --runtime --json");
    expect(json.map(({ plugin, shape, capabilityCount }) => [plugin.id, shape, capabilityCount])).toEqual([
      ["plain", "plain-capability", 1],
      ["hybrid", "hybrid-capability", 2],
      ["hooks", "hook-only", 0],
      ["lab", "non-capability", 0],
    ]);
  });

  it("says which ids there are when it is given none, or a wrong one", async () => {
    const { chela } = user({ lab });
    const [none, wrong] = await Promise.all([chela("plugins inspect"), chela("plugins inspect lob --json")]);
    expect(none).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Fix: The ids are: lab.") });
    expect(wrong.code).toBe(1);
    expect(wrong.json).toEqual({
      ok: false,
      error: {
        type: "cli_error",
        code: "plugin_not_found",
        message: "Plugin not found: lob.",
        fix: 'Did you mean "lab"?',
      },
    });
  });
});

describe("plugins doctor", () => {
  it("passes a host whose only findings are inactive, disabled or ignored, and lists them", async () => {
    const { chela } = user({ lab, off: {} }, { ...off, update: { checkOnStart: false } });
    const [json, text] = await Promise.all([chela("plugins doctor --json"), chela("plugins doctor")]);
    expect([json.code, text.code]).toEqual([0, 0]);
    expect(trace(json, "mode")).toEqual(["lab discovery"]);
    expect(json.json).toMatchObject({
      ok: true,
      pluginErrors: [],
      sourceShadowing: [],
      compatibility: [],
      configurationWarnings: [expect.stringContaining("update")],
      ignoredKeys: ["update"],
      disabled: [{ id: "off", fix: expect.stringContaining("plugins.entries.off.enabled") }],
    });
    expect(json.json.inactive[0]).toMatchObject({ pluginId: "lab", registration: "registerWidgetPresenter(panel)" });
    expect(text.stdout).toMatch(
      /^No problems.*Inactive.*lab +registerWidgetPresenter\(panel\) +\w.*Disabled.*\n {2}update\n$/s,
    );
  });

  it("fails, and gives the fix for each thing that is refused", async () => {
    const body = `api.registerTool(${echoSource("undeclared")});
      api.on("before_tool_cal", () => {});
      api.on("agent_end", () => {});`;
    const { chela } = user({
      clumsy: { source: traced("clumsy", body), manifest: { contracts: { tools: [] } } },
      thrower: { source: 'export default () => {\n  throw new Error("no luck");\n};' },
    });
    const [json, text] = await Promise.all([chela("plugins doctor --json"), chela("plugins doctor")]);
    expect([json.code, text.code, json.json.ok]).toEqual([1, 1, false]);
    expect(json.json.pluginErrors).toMatchObject([
      { id: "thrower", error: expect.stringMatching(/index\.js:2:\d+: .*no luck/) },
    ]);
    const fixes = Object.fromEntries(json.json.diagnostics.map(({ code, fix }) => [code, fix]));
    expect(fixes).toMatchObject({
      registration_undeclared: expect.stringContaining("contracts.tools"),
      hook_unknown: expect.stringContaining("before_tool_call"),
      registration_not_granted: expect.stringContaining("plugins.entries.clumsy.hooks.allowConversationAccess"),
    });
    for (const fix of Object.values(fixes)) expect(text.stdout).toContain(`Fix: ${fix}`);
    expect(text.stderr).not.toContain("no luck");
  });

  it("keeps standard output for JSON, and exits, whatever a plugin does at import", async () => {
    const top = `import { createServer } from "node:net";
      import { Readable } from "node:stream";
      console.log("a banner");
      process.stdout.write("a raw write\\n");
      const long = Readable.from(Array(3).fill("x".repeat(200_000)));
      long.pipe(process.stdout);
      await new Promise((done) => long.on("end", done));
      setInterval(() => {}, 1000);
      createServer().listen(0, "127.0.0.1");
      Promise.reject("a bare string");
      await new Promise((done) => setImmediate(done));`;
    const { chela } = user({ noisy: { source: traced("noisy", `api.logger.info("a log line");`, top) } });
    const run = await chela("plugins doctor --json");
    expect([run.code, run.json.ok]).toEqual([0, true]);
    for (const text of ["a banner", "a raw write", "info [noisy] a log line", "a bare string"]) {
      expect(run.stderr.includes(text), text).toBe(true);
    }
  });
});

describe("choosing the config", () => {
  it("goes by --config, CHELA_CONFIG_PATH, OPENCLAW_CONFIG_PATH, then the home folder", async () => {
    const { chela, home } = user({ home: {} });
    for (const id of ["flag", "chela", "openclaw"]) {
      writeFiles(home, { [`${id}.json5`]: { plugins: { load: { paths: [writePlugin(home, id)] } } } });
    }
    const both = { CHELA_CONFIG_PATH: "chela.json5", OPENCLAW_CONFIG_PATH: "openclaw.json5" };
    const runs = await Promise.all([
      chela("plugins --config flag.json5 list --json", { env: both }),
      chela("plugins list --json", { env: both }),
      chela("plugins list --json", { env: { ...both, CHELA_CONFIG_PATH: "" } }),
      chela("plugins list --json"),
    ]);
    expect(runs.map(({ json }) => json.plugins.map(({ id }) => id).join())).toEqual([
      "flag",
      "chela",
      "openclaw",
      "home",
    ]);
  });

  it("needs no config file", async () => {
    const { chela, home } = user();
    writePlugin(home, "lab", lab);
    writePlugin(home, "more");
    const [empty, tried, missing] = await Promise.all([
      chela("plugins list"),
      chela("--plugin lab plugins list --plugin=more --json"),
      chela("--plugin nowhere plugins list --json"),
    ]);
    expect(empty).toMatchObject({ code: 0, stdout: expect.stringContaining("--plugin <folder>") });
    expect(tried.json.plugins).toMatchObject([{ id: "lab", explicitlyEnabled: true }, { id: "more" }]);
    expect([missing.code, missing.json.error.code]).toEqual([1, "plugin_path_missing"]);
  });

  it("points at the fault in a broken one, and still shows help", async () => {
    const { chela, home } = user();
    writeFiles(home, { ".chela/chela.json5": "{\n  plugins: [," });
    const [list, help] = await Promise.all([chela("plugins list --json"), chela("")]);
    expect(list.code).toBe(1);
    expect(list.json.error).toMatchObject({
      code: "config_syntax",
      message: expect.stringMatching(/chela\.json5:2:\d+/),
    });
    expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining("Usage: chela") });
    expect(help.stderr).toMatch(/chela\.json5:2:\d+.*\n {2}Fix: /);
  });
});

it("answers a mistaken command line in the same failure shape, with what to try", async () => {
  const { chela } = user();
  const [option, typo, absent] = await Promise.all([
    chela("plugins list --json --nope"),
    chela("plugin list --json"),
    chela("gateway status"),
  ]);
  expect([option.code, typo.code, absent.code]).toEqual([1, 1, 1]);
  expect(option.json).toMatchObject({ ok: false, error: { type: "cli_error", message: "unknown option '--nope'" } });
  expect(typo.json.error).toMatchObject({ code: "request_invalid", fix: 'Did you mean "plugins"?' });
  expect(absent.stderr).toMatch(/Unknown command: chela gateway status.*chela gateway --help/s);
});

it("shows a broken skill in plugins doctor, with no turn", async () => {
  const files = { "skills/notes/SKILL.md": "---\nname: notes\n---\n" };
  const { chela } = user({ lab: { manifest: { skills: ["./skills"] }, files } });
  expect((await chela("plugins doctor")).stdout).toMatch(/no description.*skill_invalid/s);
});

it("says in plugins doctor how to get a plugin, only when there is none", async () => {
  const [none, one] = await Promise.all([user().chela("plugins doctor"), user({ lab }).chela("plugins doctor")]);
  expect(none).toMatchObject({ code: 0, stdout: expect.stringContaining("chela plugins install") });
  expect(one.stdout).not.toContain("chela plugins install");
});
