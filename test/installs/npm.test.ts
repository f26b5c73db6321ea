import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { entriesOf, startRegistry, tarball } from "./registry.js";
import { folder, local, npm, operator, pluginFiles, policy, said } from "./support.js";

const setUp = async (config?: unknown, env = {}) => {
  const registry = await startRegistry();
  const publish = (version: string, options = {}, how = {}) =>
    registry.publish(pluginFiles("lab", { version, ...options }), how);
  return { registry, publish, me: operator(config, { ...registry.env, ...env }) };
};

describe("installing from npm", () => {
  it("brings dependencies, but runs no script and fetches no openclaw, whatever npm's settings say", async () => {
    const { registry, me } = await setUp(undefined, { npm_config_ignore_scripts: "false", npm_config_global: "true" });
    const mark = join(scratch(), "ran");
    const scripts = Object.fromEntries(
      ["preinstall", "install", "postinstall", "prepare", "prepack"].map((name) => [name, `touch ${mark}`]),
    );
    const onOpenClaw = { peerDependencies: { openclaw: "*" } };
    registry.publish({
      "package.json": { name: "dep", version: "1.0.0", scripts, dependencies: { openclaw: "^2026.1.0", inner: "1" } },
      "index.js": 'module.exports = require("inner");',
    });
    registry.publish({
      "package.json": { name: "inner", version: "1.0.0", ...onOpenClaw },
      "index.js": "module.exports = 7;",
    });
    const pack = { name: "@acme/lab-plugin", scripts, dependencies: { dep: "^1" }, devDependencies: { tool: "1" } };
    const top = 'import dep from "dep"; import "openclaw/plugin-sdk/plugin-entry";';
    const { integrity } = registry.publish(pluginFiles("lab", { pack: { ...pack, ...onOpenClaw }, top, says: "dep" }));

    await me.install(npm("@acme/lab-plugin"));
    expect(await said(await me.host(), "lab")).toBe("7");
    expect(existsSync(mark)).toBe(false);
    expect(registry.requests.filter((path) => /^(openclaw|tool)/.test(path))).toEqual([]);
    expect(me.records()).toMatchObject([
      { id: "lab", source: "npm", spec: "@acme/lab-plugin", resolvedSpec: "@acme/lab-plugin@1.0.0", integrity },
    ]);
  });

  it("builds no git repository that a dependency asks for", async () => {
    const { registry, publish, me } = await setUp();
    const mark = join(scratch(), "ran");
    const repository = scratch({
      "package.json": { name: "built", version: "1.0.0", scripts: { prepare: `touch ${mark}` } },
    });
    for (const args of ["init", "add .", "-c user.name=a -c user.email=a@example.com commit -m a"]) {
      execFileSync("git", args.split(" "), { cwd: repository, stdio: "ignore" });
    }
    const dependencies = { built: `git+file://${repository}` };
    registry.publish({ "package.json": { name: "dep", version: "1.0.0", dependencies } });
    publish("1.0.0", { pack: { dependencies: { dep: "1" } } });
    expect((await refusal(me.install(npm("lab")))).message).toMatch(/git/);
    expect(existsSync(mark)).toBe(false);
  });

  it("holds dependencies to the plugin's shrinkwrap", async () => {
    const { registry, publish, me } = await setUp();
    const dep = (version: string) =>
      registry.publish({ "package.json": { name: "dep", version }, "index.js": `module.exports = "${version}";` });
    const { tarball: resolved, integrity } = dep("1.0.0");
    dep("1.1.0");
    const pack = { dependencies: { dep: "^1" } };
    const packages = { "": pack, "node_modules/dep": { version: "1.0.0", resolved, integrity } };
    const files = { "npm-shrinkwrap.json": { name: "lab", lockfileVersion: 3, packages } };
    publish("2.0.0", { pack, files, top: 'import dep from "dep";', says: "dep" });
    await me.install(npm("lab"));
    expect(await said(await me.host(), "lab")).toBe("1.0.0");
  });

  it("takes the newest release that fits the plugin API, unless a version is named", async () => {
    const { publish, me } = await setUp();
    publish("1.0.0");
    publish("1.1.0");
    publish("2.0.0", { pack: { openclaw: { extensions: ["./index.js"], compat: { pluginApi: ">=2099.1.1" } } } });
    expect(await refusal(me.install(npm("lab@2.0.0")))).toMatchObject({ code: "plugin_incompatible" });
    expect((await me.install(npm("lab"))).plugin.version).toBe("1.1.0");
  });

  it("takes a prerelease only when asked for one", async () => {
    const { publish, me } = await setUp();
    publish("1.0.0-rc.1");
    expect((await refusal(me.install(npm("lab")))).fix).toContain("lab@1.0.0-rc.1");
  });

  it("leaves nothing when the package, or a dependency, is not there", async () => {
    const { publish, me } = await setUp();
    expect(await refusal(me.install(npm("lab")))).toMatchObject({ code: "install_fetch_failed" });
    publish("1.0.0", { pack: { dependencies: { gone: "1" } } });
    expect(await refusal(me.install(npm("lab")))).toMatchObject({
      code: "install_fetch_failed",
      message: expect.stringContaining("gone"),
    });
    expect(me.everything()).toEqual({ folders: [] });
  });

  it("refuses a download that is not what was listed, or that goes by another name", async () => {
    const { publish, me } = await setUp();
    publish("1.0.0").serve(tarball(entriesOf(pluginFiles("lab", { says: "0" }))));
    expect((await refusal(me.install(npm("lab")))).message).toMatch(/integrity/);
    publish("1.0.0", {}, { as: "other" });
    expect(await refusal(me.install(npm("other")))).toMatchObject({ code: "install_mismatch" });
    expect(await refusal(me.install(npm("lab"), { expectedIntegrity: "sha512-x" }))).toMatchObject({
      code: "install_mismatch",
    });
    expect(me.everything()).toEqual({ folders: [] });
  });

  it("says so when there is no npm", async () => {
    const error = await refusal(operator(undefined, { PATH: scratch() }).install(npm("lab")));
    expect(error).toMatchObject({ code: "install_fetch_failed", fix: "Put npm on the PATH." });
  });

  it("asks the policy before it downloads anything", async () => {
    const { security, requests } = policy('() => ({ decision: "block", reason: "no" })');
    const { registry, publish, me } = await setUp({ security });
    publish("1.0.0");
    expect(await refusal(me.install(npm("lab")))).toMatchObject({ code: "install_blocked" });
    expect(registry.requests).toEqual(["lab"]);
    expect(requests()).toMatchObject([
      {
        sourcePathKind: "file",
        source: { kind: "npm", authority: "third-party", mutable: false, network: true },
        origin: { type: "plugin-npm", packageName: "lab" },
        request: { kind: "plugin-npm", mode: "install", requestedSpecifier: "lab" },
      },
    ]);
  });
});

describe("updating", () => {
  it("moves to the newer release, leaves the config alone, and keeps the old files while a host uses them", async () => {
    const { publish, me } = await setUp();
    const late = (text: string) => ({
      says: '(await import("./" + "late.js")).default',
      files: { "late.js": `export default "${text}";` },
    });
    publish("1.0.0", late("old"));
    await me.install(npm("lab"));
    const host = await me.host();
    publish("1.1.0", late("new"));

    const before = me.everything();
    expect(await me.update(["lab"], { dryRun: true })).toMatchObject([{ status: "available", nextVersion: "1.1.0" }]);
    expect(me.everything()).toEqual(before);
    expect(await me.update(["lab"])).toMatchObject([{ status: "updated", currentVersion: "1.0.0" }]);
    expect(me.read("chela.json5")).toBe(before.config);
    expect(await said(host, "lab")).toBe("old");
    await host.close();
    expect(me.folders()).toHaveLength(1);
    expect(await said(await me.host(), "lab")).toBe("new");
  });

  it("keeps a pin until another spec is given", async () => {
    const { publish, me } = await setUp();
    publish("1.0.0");
    await me.install(npm("lab", true));
    publish("1.1.0");
    publish("2.0.0-beta.1", {}, { tag: "beta" });
    expect(await me.update("all")).toMatchObject([{ status: "unchanged", message: expect.stringContaining("pinned") }]);
    await me.update(["lab@beta"]);
    expect(me.records()).toMatchObject([{ spec: "lab@beta", version: "2.0.0-beta.1" }]);
  });

  it("is gated, and goes on to the next plugin after one is blocked", async () => {
    const { registry, publish, me } = await setUp();
    publish("1.0.0");
    registry.publish(pluginFiles("next"));
    await me.install(npm("lab"));
    await me.install(npm("next"));
    const body = 'api.on("before_install", (e) => ({ block: e.targetName === "lab" && e.request.mode === "update" }));';
    await me.install(local(folder("guard", { body })));
    const { security, requests } = policy('() => ({ decision: "allow" })');
    me.configure({ ...me.config(), security });
    publish("1.1.0");
    registry.publish(pluginFiles("next", { version: "1.1.0" }));

    expect(await me.update("all")).toMatchObject([
      { pluginId: "lab", status: "error", error: { code: "install_blocked" } },
      { pluginId: "next", status: "updated" },
      { pluginId: "guard", status: "skipped" },
    ]);
    expect(requests().map(({ request }) => request.mode)).toEqual(Array(6).fill("update"));
    expect(me.records().map(({ version }) => version)).toEqual(["1.0.0", "1.1.0", "1.0.0"]);
  });

  it("keeps what works if the release was altered, has another id, or rejects the config", async () => {
    const { publish, me } = await setUp({ plugins: { entries: { lab: { config: { size: 1 } } } } });
    publish("1.0.0");
    await me.install(npm("lab"));
    const before = me.everything();
    for (const [version, options, code] of [
      ["1.0.0", { says: "0" }, "install_mismatch"],
      ["1.1.0", { manifest: { id: "other" } }, "install_mismatch"],
      [
        "1.2.0",
        { manifest: { configSchema: { type: "object", additionalProperties: false } } },
        "plugin_config_invalid",
      ],
    ] as const) {
      publish(version, options);
      expect(await me.update(["lab"])).toMatchObject([{ status: "error", error: { code } }]);
    }
    expect(me.everything()).toEqual(before);
  });

  it("fetches a plugin again if its files have gone", async () => {
    const { publish, me } = await setUp();
    publish("1.0.0");
    await me.install(npm("lab"));
    rmSync(join(me.stateDir, "installs"), { recursive: true });
    await me.update(["lab"]);
    expect(await said(await me.host(), "lab")).toBe("1.0.0");
  });
});
