import { existsSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { catalogHost } from "../../src/adapters/presets/cli.js";
import { HostConfig } from "../../src/services/host/host-config.js";
import { SetupPass } from "../../src/services/host/setup-pass.js";
import { hostOptions, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";

/** Each setup module leaves a mark when it is imported. `where` picks the workspace, whose plugins are off by default. */
const pass = async (modules: Record<string, any>, config: any = {}, where = "plugins") => {
  const dir = scratch();
  const parent = where === "workspace" ? join(dir, ".openclaw/extensions") : join(dir, where);
  const paths = Object.entries(modules).map(([id, given]) => {
    const { body = given, text = `export default (api) => { ${body} };`, manifest } = given;
    const mark = `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(join(dir, id))}, "");`;
    const files = given.none ? {} : { "setup-api.js": `${mark}\n${text}` };
    return writePlugin(parent, id, { source: 'throw new Error("the runtime was imported");', manifest, files });
  });
  const plugins = { load: { paths: where === "workspace" ? [] : paths }, ...config.plugins };
  const { options } = hostOptions({
    config: { ...config, agents: { defaults: { workspace: dir } }, plugins },
    env: { LAB_HOME: "/lab" },
  });
  const work = Effect.gen(function* () {
    const before = (yield* HostConfig).revision;
    return { before, ...(yield* (yield* SetupPass).apply), current: (yield* HostConfig).current() };
  });
  const outcome = await Effect.runPromise(Effect.provide(work, catalogHost(options)));
  return {
    ...outcome,
    ran: (id) => existsSync(join(dir, id)),
    enablement: (id) => outcome.catalog.plugins.find((plugin) => plugin.id === id)?.enablement,
    faults: outcome.catalog.diagnostics.filter(({ pluginId }) => pluginId),
  };
};

const appends = (word) =>
  `api.registerConfigMigration((c) => ({ config: { ...c, trail: [...(c.trail ?? []), "${word}"] }, changes: ["Added ${word}."] }));`;

describe("config migrations", () => {
  it("are chained in load order, and import no runtime", async () => {
    const { current, migrations, faults } = await pass({ a: appends("a1") + appends("a2"), b: appends("b") });
    expect(current.trail).toEqual(["a1", "a2", "b"]);
    expect(migrations[2]).toEqual({ pluginId: "b", changes: ["Added b."], paths: [["trail"]] });
    expect(faults).toEqual([]);
  });

  it.each([
    ["has no setup module", { none: true }],
    ["exports only helpers", { text: "export const helper = 1;" }],
    ["answers null", "api.registerConfigMigration(() => null);"],
    ["names no change", "api.registerConfigMigration((c) => { c.x = 1; return { config: c, changes: [] }; });"],
    ["changes nothing", 'api.registerConfigMigration((config) => ({ config, changes: ["Nothing."] }));'],
  ])("leave the revision as it is when a plugin %s", async (_name, module) => {
    const { before, revision, current, faults } = await pass({ a: module });
    expect(revision).toBe(before);
    expect([current.x, faults]).toEqual([undefined, []]);
  });

  it.each([
    ["throws half-way", '(c) => { c.trail = ["spoilt"]; throw new Error("boom"); }', /setup-api.js:2.*boom/],
    ["never returns", "() => { for (;;); }", /timed out/],
    ["never settles", "() => new Promise(() => {})", /must be synchronous/],
    ["rejects", 'async () => { throw new Error("late"); }', /must be synchronous/],
    ["gives no config", '() => ({ changes: ["x"] })', /result.config must be an object/],
    ["gives a cycle", '(c) => { c.c = c; return { config: c, changes: ["x"] }; }', /contains itself/],
    ["breaks a key", '(c) => ({ config: { ...c, gateway: { port: "x" } }, changes: ["x"] })', /gateway.port/],
  ])("leave out one that %s, and go on", async (_name, migration, message) => {
    const { current, faults } = await pass({ a: `api.registerConfigMigration(${migration});`, b: appends("b") });
    expect(current.trail).toEqual(["b"]);
    expect(faults).toMatchObject([
      { pluginId: "a", level: "warn", code: "config_migration_failed", message: expect.stringMatching(message) },
    ]);
  });

  it("drop all of a setup module that fails, without its secrets in the message", async () => {
    const a = `${appends("a")} throw new Error("bad hunter2hunter2");`;
    const { current, faults } = await pass({ a, b: appends("b") }, { lab: { token: "hunter2hunter2" } });
    expect(current.trail).toEqual(["b"]);
    expect(faults).toMatchObject([{ code: "setup_module_failed", message: expect.stringContaining("bad ***") }]);
  });

  it("do not run where the manifest says that setup needs no code", async () => {
    const { ran } = await pass({ a: { body: appends("a"), manifest: { setup: { requiresRuntime: false } } } });
    expect(ran("a")).toBe(false);
  });
});

describe("auto-enable probes", () => {
  const probe = 'api.registerAutoEnableProbe(({ config, env }) => config.lab && [" found " + env.LAB_HOME, ""]);';
  const named = { entries: { a: {} } };

  it("enable a plugin that is off by default, which is not the user's choice and is not for saving", async () => {
    const { enablement, migrated } = await pass({ a: probe }, { lab: {}, plugins: named }, "workspace");
    expect(enablement("a")).toEqual({ enabled: true, explicit: false, reason: "found /lab" });
    expect(migrated.plugins?.entries).toEqual({ a: {} });
  });

  it("see the migrated config", async () => {
    const a = `${probe} api.registerConfigMigration((c) => ({ config: { ...c, lab: {} }, changes: ["x"] }));`;
    expect((await pass({ a }, { plugins: named }, "workspace")).enablement("a")?.enabled).toBe(true);
  });

  it.each([
    ["gives no reason", probe, []],
    ["throws", 'api.registerAutoEnableProbe(() => { throw new Error("no"); });', ["auto_enable_probe_failed"]],
    ["answers true", "api.registerAutoEnableProbe(() => true);", ["auto_enable_probe_failed"]],
  ])("enable nothing when one %s", async (_name, a, codes) => {
    const { enablement, faults } = await pass({ a }, { plugins: named }, "workspace");
    expect([enablement("a")?.enabled, faults.map(({ code }) => code)]).toEqual([false, codes]);
  });
});

describe.each(["plugins", "workspace"])("no code runs of a plugin in %s", (where) => {
  it.each([
    ["is denied", { deny: ["a"], entries: { a: {} } }],
    ["is disabled", { entries: { a: { enabled: false } } }],
    ["is not in the allow-list", { allow: ["other"], entries: { a: {} } }],
    ["is off with all plugins", { enabled: false, entries: { a: {} } }],
    ...(where === "workspace" ? [["the config does not name", {}] as [string, any]] : []),
  ])("that %s", async (_name, plugins) => {
    const { ran, enablement } = await pass({ a: 'api.registerAutoEnableProbe(() => "yes");' }, { plugins }, where);
    expect([ran("a"), enablement("a")?.enabled]).toEqual([false, false]);
  });
});
