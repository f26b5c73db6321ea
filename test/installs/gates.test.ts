import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { folder, local, operator, policy } from "./support.js";

const ALLOW = '() => ({ decision: "allow" })';
const WARN = '() => ({ decision: "warn", reason: "unsigned" })';

/** Installs a plugin under `config`, and gives the error. Nothing may have changed. */
const refusedUnder = async (config, options = {}, link = false) => {
  const me = operator(config);
  const before = me.everything();
  const error = await refusal(me.install(local(folder("lab"), link), { replace: true, ...options }));
  expect(me.everything()).toEqual(before);
  return error;
};

const accepting = { acceptWarning: () => Effect.succeed(true) };

describe("the install policy", () => {
  it("is shown the staged package and then its dependencies, in OpenClaw's shape", async () => {
    const look = '(r) => ({ decision: fs.readdirSync(r.sourcePath).length > 0 ? "allow" : "block" })';
    const { security, requests } = policy(look);
    const source = folder("lab");
    await operator({ security }).install(local(source));
    const common = {
      protocolVersion: 1,
      openclawVersion: "2026.9.6",
      targetType: "plugin",
      targetName: "lab",
      sourcePath: expect.any(String),
      sourcePathKind: "directory",
      source: { kind: "local-path", authority: "user", mutable: true, network: false },
      request: { kind: "plugin-dir", mode: "install", requestedSpecifier: source },
    };
    const names = { packageName: "lab", version: "1.0.0" };
    expect(requests()).toEqual([
      {
        ...common,
        origin: { type: "plugin-package", ...names },
        plugin: { contentType: "package", pluginId: "lab", manifestId: "lab", extensions: ["./index.js"], ...names },
      },
      {
        ...common,
        origin: { type: "plugin-dependency-tree" },
        plugin: { contentType: "dependency-tree", pluginId: "lab" },
      },
    ]);
  });

  it.each([false, true])("blocks, whatever the options (link: %s)", async (link) => {
    const { security } = policy('() => ({ decision: "block", reason: "not \\x1b[2Jreviewed" })');
    expect(await refusedUnder({ security }, accepting, link)).toMatchObject({
      code: "install_blocked",
      message: "The install policy blocked lab: not reviewed",
    });
  });

  it("stops at a warning until it is accepted, asks once, and has the last word", async () => {
    const { security } = policy(WARN);
    expect(await refusedUnder({ security })).toMatchObject({
      code: "install_policy_warning",
      warning: { targetName: "lab", reason: "unsigned" },
    });
    const asked: unknown[] = [];
    const acceptWarning = (warning) => Effect.sync(() => asked.push(warning) > 0);
    await operator({ security }).install(local(folder("lab")), { acceptWarning });
    expect(asked).toHaveLength(1);

    const fickle = policy('(_, count) => ({ decision: count === 1 ? "warn" : "block", reason: "no" })');
    expect(await refusedUnder({ security: fickle.security }, accepting, true)).toMatchObject({
      code: "install_blocked",
    });
  });

  it.each([
    ["exits with an error after allowing", '() => (process.exitCode = 1, { decision: "allow" })', {}],
    ["prints no JSON", '() => "allow"', {}],
    ["speaks another protocol", '() => ({ protocolVersion: 2, decision: "allow" })', {}],
    ["has no decision", "() => ({})", {}],
    ["warns without a reason", '() => ({ decision: "warn" })', {}],
    ["prints too much", '() => (console.error("x".repeat(200)), { decision: "allow" })', { maxOutputBytes: 100 }],
    ["never ends", '() => (setInterval(() => {}, 1000), { decision: "allow" })', { timeoutMs: 300 }],
    ["is not there", ALLOW, { command: "/no/such/policy" }],
    ["has a relative path", ALLOW, { command: "policy" }],
    ["is outside its trusted folders", ALLOW, { trustedDirs: ["/no/such"] }],
    ["has a misspelt key", ALLOW, { trustedDir: [] }],
  ])("fails closed if it %s", async (_name, decide, exec) => {
    const { security } = policy(decide, exec);
    expect(await refusedUnder({ security }, accepting)).toMatchObject({ code: "install_policy_failed" });
  });

  it.each([{ enabled: true }, { enabled: "true" }, { enable: true }, true, null])(
    "fails closed on %j",
    async (installPolicy) => {
      expect((await refusedUnder({ security: { installPolicy } })).code).toMatch(
        /install_policy_failed|config_invalid/,
      );
    },
  );

  it("fails closed if its own key is misspelt", async () => {
    const security = { instalPolicy: policy(ALLOW).security.installPolicy };
    expect(await refusedUnder({ security })).toMatchObject({ fix: 'Did you mean "installPolicy"?' });
  });

  it("fails closed if others could change its command, or that is a link", async () => {
    const { security, command, requests } = policy(ALLOW);
    const link = join(scratch(), "link");
    symlinkSync(command, link);
    const linked = { installPolicy: { enabled: true, exec: { command: link } } };
    expect(await refusedUnder({ security: linked })).toMatchObject({ code: "install_policy_failed" });
    chmodSync(command, 0o777);
    expect(await refusedUnder({ security })).toMatchObject({ code: "install_policy_failed" });
    expect(requests()).toEqual([]);
  });

  it("gets only the variables that it is given", async () => {
    const tell = '() => ({ decision: "block", reason: ["SET", "PASSED", "KEPT"].map((n) => process.env[n]).join() })';
    const { security } = policy(tell, { env: { SET: "a" }, passEnv: ["PASSED"] });
    const me = operator({ security }, { PASSED: "b", KEPT: "c" });
    expect((await refusal(me.install(local(folder("lab"))))).message).toMatch(/: a,b,$/);
  });

  it.each([{ enabled: false }, { targets: ["skill"] }])("is not asked under %j", async (more) => {
    const { security, requests } = policy(WARN);
    await operator({ security: { installPolicy: { ...security.installPolicy, ...more } } }).install(
      local(folder("lab")),
    );
    expect(requests()).toEqual([]);
  });
});

describe("before_install, with no host running", () => {
  const guard = (handler: string, options = {}, id = "guard") =>
    folder(id, { body: `if (api.registrationMode === "full") api.on("before_install", ${handler});`, ...options });
  const guarded = (paths: string[], entries = {}) => ({ plugins: { load: { paths }, entries } });

  it("is told of the staged plugin, and its block is final", async () => {
    const tell = `(e, c) => ({ block: true, blockReason: [e.targetName, e.plugin.version, e.builtinScan.status, c.requestKind].join() })`;
    const paths = [guard(tell), guard("() => ({ block: false })", {}, "lenient")];
    expect(await refusedUnder(guarded(paths), accepting)).toMatchObject({
      code: "install_blocked",
      message: 'The plugin "guard" blocked lab: lab,1.0.0,ok,plugin-dir',
    });
  });

  it("comes after the policy, and cannot overrule it", async () => {
    const { security } = policy('(_, count) => ({ decision: count === 1 ? "allow" : "block", reason: "policy" })');
    const error = await refusedUnder({ security, ...guarded([guard("() => ({ block: true })")]) });
    expect(error.message).toBe("The install policy blocked lab: policy");
  });

  it("shows findings, which block nothing", async () => {
    const finding = { ruleId: "r", severity: "critical", file: "index.js", line: 2, message: "odd" };
    const me = operator(guarded([guard(`() => (${JSON.stringify({ findings: [finding] })})`)]));
    await me.install(local(folder("lab")));
    expect(me.progress).toContain("before_install: critical: odd [r] (index.js:2)");
  });

  it.each([
    ["throws", '() => { throw new Error("oops"); }', {}],
    ["never answers", "() => new Promise(() => {})", { guard: { hooks: { timeoutMs: 20 } } }],
  ])("fails closed if a handler %s", async (_name, handler, entries) => {
    expect(await refusedUnder(guarded([guard(handler)], entries))).toMatchObject({ code: "install_blocked" });
  });

  it("loads a waiting plugin that declares hooks", async () => {
    const manifest = { activation: { onStartup: false, onCapabilities: ["hook"] } };
    const config = guarded([guard("() => ({ block: true })", { manifest })]);
    expect(await refusedUnder(config)).toMatchObject({ code: "install_blocked" });
  });

  it("loads a plugin whose config only its migration makes valid", async () => {
    const migrate = '(config) => (config.plugins.entries.guard.config = { key: 1 }, { config, changes: ["Moved."] })';
    const files = { "setup-api.js": `export default (api) => api.registerConfigMigration(${migrate});` };
    const manifest = { configSchema: { type: "object", required: ["key"] } };
    const config = guarded([guard("() => ({ block: true })", { files, manifest })], { guard: { config: { old: 1 } } });
    expect(await refusedUnder(config)).toMatchObject({ code: "install_blocked" });
  });

  it("lets nothing in while a required plugin is broken, but a replacement for it", async () => {
    const me = operator({ plugins: { entries: { guard: { required: true } } } });
    const lab = local(folder("lab"));
    expect(await refusal(me.install(lab))).toMatchObject({ code: "install_blocked" });
    await me.install(local(folder("guard", { top: "throw 1;" })));
    expect(await refusal(me.install(lab))).toMatchObject({ code: "install_blocked" });
    await me.install(local(folder("guard")), { replace: true });
    expect((await me.install(lab)).plugin.enabled).toBe(true);
  });

  it("names a broken plugin that is not required, and goes on", async () => {
    const me = operator(guarded([folder("broken", { top: "throw 1;" })]));
    await me.install(local(folder("lab")));
    expect(me.progress).toContainEqual(expect.stringMatching(/^Not asked.*plugin broken/));
  });
});
