import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { startRegistry } from "../../installs/registry.js";
import { writeFiles } from "../../support/scratch.js";
import { author, codes, TOOL } from "./support.js";

const pack = (fields) => ({ name: "lab", version: "1.0.0", type: "module", ...fields });

describe("a sound plugin", () => {
  it("passes with all that an operator could grant, and touches nothing of the user's", async () => {
    const me = author({
      manifest: {
        kind: "memory",
        activation: { onStartup: false },
        contracts: { tools: ["ping"], trustedToolPolicies: ["gate"] },
      },
      source: `import { writeFileSync } from "node:fs"; import { homedir } from "node:os"; import "dep"; ${TOOL}
        if (process.env.MY_KEY) throw new Error("it got the user's variables");
        writeFileSync(new URL("./beside", import.meta.url), ""); writeFileSync(homedir() + "/at-home", "");
        console.log('{"ok":false}\\n{"done":true}');
        export default (api) => {
          api.registerTool(tool("ping", () => process.exit(9)), { optional: true });
          api.on("agent_end", () => {});
          api.registerTrustedToolPolicy({ id: "gate", description: "Lets all by", evaluate() {} });
          api.lifecycle.registerRuntimeLifecycle({ id: "tidy", cleanup() {} });
        };`,
      files: { "package.json": pack({ dependencies: { dep: "1" }, openclaw: { extensions: ["./index.js"] } }) },
    });
    // The dependency is hoisted, as in a workspace, and the user's config is broken.
    writeFiles(me.home, { "node_modules/dep/index.js": "", ".chela/chela.json5": "{ broken" });
    const before = readdirSync(me.home, { recursive: true });
    const run = await me.chela(["plugins", "check", me.dir, "--json"], { env: { ...me.env, MY_KEY: "k" } });
    expect(run).toMatchObject({ code: 0, stderr: "" });
    expect(run.json).toEqual({ ok: true, findings: [] });
    expect(readdirSync(me.home, { recursive: true })).toEqual(before);
  });

  it("is fetched with its dependencies and without their scripts, and the text says what was skipped", async () => {
    const me = author();
    const registry = await startRegistry();
    const scripts = { postinstall: `touch ${me.home}/ran` };
    registry.publish({ "package.json": { name: "dep", version: "1.0.0", scripts }, "index.js": "" });
    registry.publish({
      "package.json": pack({ scripts, dependencies: { dep: "1" }, openclaw: { extensions: ["./index.js"] } }),
      "openclaw.plugin.json": { id: "lab", configSchema: {} },
      "index.js": 'import "dep"; export default () => {};',
    });
    const run = await me.chela("plugins check lab@1.0.0 --target 2026.9", { env: { ...me.env, ...registry.env } });
    expect(run.stdout).toMatch(/^Checked lab@1\.0\.0\n {2}ok +packaging\n {2}ok +load\n/);
    expect(run.stdout).toMatch(/^ {2}skipped +tools: .*--exercise$/m);
    expect(run.stdout).toMatch(/\n0 errors, 0 warnings\.\n$/);
    expect([run.code, readdirSync(me.home).sort(), me.leftInTemp()]).toEqual([0, ["lab", "temp"], []]);
  });
});

it("tools, hooks and worker providers are run only when asked, and the seed is kept", async () => {
  const me = author({
    manifest: { contracts: { tools: ["ping"], workerProviders: ["cloud"] } },
    source: `${TOOL} export default (api) => {
      api.registerTool(tool("ping", async () => "no result"));
      api.on("before_tool_call", () => ({ block: "yes" }));
      api.registerWorkerProvider({ id: "cloud", provision: async () => ({}), inspect: async () => ({}), destroy: async () => {} });
    };`,
  });
  expect((await me.check("--json")).json).toEqual({ ok: true, findings: [] });
  const { json } = await me.check("--json", "--exercise", "--worker-profile", "{}", "--seed", "7");
  const errors = json.findings.filter(({ level }) => level === "error");
  expect([...new Set(errors.map(({ check }) => check.split(":")[0]))]).toEqual(["tools", "hooks", "workers"]);
  expect(errors[0].seed).toBe(7);
});

describe("errors", () => {
  it("are refused registrations and unknown hooks, each with its place, in JSON and in JUnit", async () => {
    const me = author({
      manifest: { contracts: { tools: ["ping"] } },
      source: `export default (api) => {
        api.on("before_tool_cal", () => {});
        api.registerTool(tool("<b>&\\u0000\\ud800\\uffff]]>"));
        api.registerService({ id: "no-start" });
        setTimeout(() => api.registerTool(tool("ping")));
      }; ${TOOL}`,
    });
    const run = await me.check("--json", "--junit", "out/report.xml");
    expect([run.code, run.json.ok]).toEqual([1, false]);
    expect(run.json.findings.filter(({ check }) => check === "load")).toMatchObject([
      {
        level: "error",
        code: "hook_unknown",
        fix: 'Did you mean "before_tool_call"?',
        location: { file: join(me.dir, "index.js"), line: 2 },
      },
      { level: "error", location: { line: 3 } },
      { level: "error", code: "registration_invalid", location: { line: 4 } },
      { level: "error", code: "registration_late", location: { line: 5 } },
    ]);
    expect(readFileSync(join(me.home, "out/report.xml"), "utf8")).toMatch(/name="load"><failure type="hook_unknown"/);
  });

  it("tell once of a handle that every load opens, and name the modes", async () => {
    const run = await author({ source: "setInterval(() => {}, 1000); export default () => {};" }).check("--json");
    const modes = "discovery, tool-discovery, setup-runtime, setup-only and cli-metadata modes";
    expect(run.json.findings).toMatchObject([{ level: "error", message: expect.stringContaining(modes) }]);
  });

  it("include a tarball's missing build, where the source would load", async () => {
    const me = author({ openclaw: { runtimeExtensions: ["./dist/index.js"] } });
    execFileSync("tar", ["czf", "lab.tgz", "lab"], { cwd: me.home });
    const run = await me.chela("plugins check lab.tgz", { env: me.env });
    expect(run.code).toBe(1);
    expect(run.stdout).toMatch(/failed +packaging\n {2}skipped +load: the package cannot be loaded/);
    expect(run.stdout).toMatch(/error \[package_invalid\] in packaging\n {2}At: .*lab\.tgz\/package\.json:\d+/);
  });

  it("include what the tarball would lack, and an import of a development dependency", async () => {
    const run = await author({
      source: 'import "./lib/kept.js"; import "./left.js"; import "dev"; export default () => {};',
      files: {
        "package.json": pack({
          files: ["index.js", "lib"],
          devDependencies: { dev: "1" },
          openclaw: { extensions: ["./index.js"] },
        }),
        "lib/kept.js": "",
        "left.js": "",
        "unused.js": "",
        "node_modules/dev/index.js": "",
      },
    }).check("--json");
    expect(run.json.findings).toMatchObject([
      {
        level: "error",
        code: "package_file_unpublished",
        message: expect.stringContaining("openclaw.plugin.json out"),
      },
      { level: "error", code: "package_file_unpublished", message: expect.stringContaining("left.js out") },
      { level: "error", code: "plugin_import_failed", message: expect.stringContaining("'dev'") },
    ]);
  });
});

describe("what is not the plugin's fault", () => {
  it("is a config that it needs, whose values are never shown", async () => {
    const me = author({
      manifest: { configSchema: { type: "object", required: ["dsn"] } },
      source: 'export default (api) => { throw new Error("cannot reach " + api.pluginConfig.dsn); };',
    });
    const without = await me.check("--junit", "report.xml");
    expect(without.code).toBe(2);
    expect(readFileSync(join(me.home, "report.xml"), "utf8")).toMatch(/errors="1"[\s\S]*<error message=/);
    expect(without.stdout).toMatch(/It needs a config.*dsn.*\n.*--plugin-config[\s\S]*it has not passed/);
    const given = await me.check("--plugin-config", '{dsn: "hunter2-at-home"}', "--json");
    expect(given.json.findings).toMatchObject([
      { level: "error", message: expect.stringMatching(/cannot reach \*\*\*$/) },
    ]);
  });

  it("is a part of the SDK that Chela lacks", async () => {
    const source = 'import { made } from "openclaw/plugin-sdk/channel-pairing"; export default () => made();';
    const run = await author({ source }).check("--json");
    expect([run.code, run.json.ok, codes(run, "error")]).toEqual([2, false, []]);
    expect(codes(run, "warn").sort()).toEqual(["check_incomplete", "sdk_symbol_missing"]);
  });
});

describe("warnings", () => {
  const dated = {
    openclaw: { extensions: ["./main.ts"], compat: { pluginApi: "2026.3.1" } },
    files: {
      "main.ts": `import { Type } from "typebox";
        import { definePluginEntry } from "chela/plugin-sdk/core";
        import { emptyPluginConfigSchema } from "openclaw/plugin-sdk";
        import type { Gone } from "openclaw/plugin-sdk/only-types"; ${TOOL}
        export const used = [definePluginEntry, emptyPluginConfigSchema];
        export default { id: "lab", kind: "context-engine", async activate(api) {
          api.registerRuntimeLifecycle({ id: "tidy", cleanup() {} });
          api.registerTool({ ...tool("ping"), parameters: Type.Object({}) });
          api.registerCommand({ name: "hi", description: "Hi", handler: () => ({ text: "hi" }),
            agentPromptGuidance: [{ text: "Say hi", surfaces: ["pi_main"] }] });
          api.on("before_agent_start", () => {});
          api.on("before_prompt_build", () => {});
          api.on("cron_reconciled", () => {});
          api.runtime.config.loadConfig();
        } };`,
    },
  };
  const said = async (...flags) => {
    const run = await author(dated).check("--json", ...flags);
    expect([run.code, run.json.ok]).toEqual([0, true]);
    return (code) => run.json.findings.filter((each) => each.code === code).map(({ message }) => message);
  };
  const each = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  it("tell of deprecations, and of what works on Chela alone", async () => {
    const messages = await said();
    expect(messages("plugin_deprecated")).toEqual(each(/main.ts:8.*api.registerRuntimeLifecycle/, /kind/, /pi_main/));
    expect(messages("plugin_not_portable").slice(0, 3)).toEqual(
      each(/main.ts:2.*"chela\/plugin-sdk\/core"/, /main.ts:3.*"openclaw\/plugin-sdk"/, /main.ts:1.*"typebox"/),
    );
    expect(messages("plugin_not_portable").slice(3)).toEqual(
      each(/loadConfig/, /activate/, /contracts.tools/, /before_agent_start/, /async/),
    );
    expect(messages("target_unsupported")).toEqual([]);
  });

  it("say what 2026.9 would drop or refuse", async () => {
    const messages = await said("--target", "2026.9");
    expect(messages("plugin_not_portable")).toEqual([]);
    expect(messages("target_unsupported")).toEqual(
      each(
        /pluginApi is "2026.3.1"/,
        /TypeScript/,
        /"chela/,
        /"openclaw\/plugin-sdk"/,
        /"typebox"/,
        /before_agent_start\. OpenClaw 2026\.9\.6 ignores it/,
        /before_prompt_build.*conversation access/,
        /does not load it when the gateway starts/,
        /loadConfig.*throws/,
        /activate.*does not load/,
        /contracts.tools.*drops every tool/,
        /async.*does not load/,
      ),
    );
  });

  it("say what 2026.7 would, which differs", async () => {
    const text = (await said("--target", "2026.7"))("target_unsupported").join("\n");
    expect(text).toMatch(/cron_reconciled\. OpenClaw 2026\.7\.35 ignores it/);
    expect(text).not.toMatch(/before_agent_start|before_prompt_build|loadConfig|activate|"openclaw\/plugin-sdk"/);
  });
});

it.each([
  ["--target 2025.1", "request_invalid", /no facts/],
  ["--timeout soon", "request_invalid", /seconds/],
  ["--seed 1.5", "request_invalid", /whole number/],
  ["--plugin-config []", "request_invalid", /object/],
  ["--junit lab", "check_report_failed", /cannot be written/],
  ["", "plugin_path_missing", /does not exist/],
])("refuses bad input: %s", async (flags, code, message) => {
  const me = author();
  const run = await me.chela(`plugins check ./absent --json ${flags}`, { env: me.env });
  expect(run).toMatchObject({ code: 1, json: { ok: false, error: { code, message: expect.stringMatching(message) } } });
  expect(me.leftInTemp()).toEqual([]);
});
