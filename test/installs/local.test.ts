import { chmodSync, existsSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { refusal } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { entriesOf, tarball } from "./registry.js";
import { folder, local, operator, pluginFiles, said } from "./support.js";

const archive = (bytes: Buffer | string) => local(join(scratch({ "plugin.tgz": bytes }), "plugin.tgz"));
const withEntries = (...more: any[]) => archive(tarball([...entriesOf(pluginFiles("lab")), ...more]));
const installedAt = (me) => join(me.stateDir, "installs", me.records()[0].folder, "package");

describe("installing a folder", () => {
  it("copies it, so that it serves once the original is gone", async () => {
    const me = operator();
    const source = folder("lab", { files: { ".git/HEAD": "", "node_modules/vitest/index.js": "" } });
    expect(await me.install(local(source))).toEqual({
      plugin: { id: "lab", name: "lab", version: "1.0.0", enabled: true },
      warnings: [],
    });
    rmSync(source, { recursive: true });
    const host = await me.host();
    expect(await said(host, "lab")).toBe("1.0.0");
    expect(readdirSync(installedAt(me)).sort()).toEqual(["index.js", "openclaw.plugin.json", "package.json"]);
    expect((await host.plugins.inspect("lab")).install).toMatchObject({
      source: "path",
      sourcePath: source,
      installPath: installedAt(me),
    });
  });

  it("takes along the dependencies that it already has, and needs no npm", async () => {
    const me = operator();
    const files = {
      "node_modules/dep/package.json": { name: "dep" },
      "node_modules/dep/index.js": "module.exports = 7;",
    };
    const pack = { dependencies: { dep: "1" } };
    await me.install(local(folder("lab", { pack, files, top: 'import dep from "dep";', says: "dep" })));
    expect(await said(await me.host(), "lab")).toBe("7");
  });

  it("runs none of the plugin's code", async () => {
    const mark = join(scratch(), "ran");
    const top = `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(mark)}, "");`;
    await operator().install(local(folder("lab", { top })));
    expect(existsSync(mark)).toBe(false);
  });

  it("refuses a link that leads out of it", async () => {
    const source = folder("lab");
    symlinkSync(join(scratch({ key: "secret" }), "key"), join(source, "notes"));
    const me = operator();
    expect(await refusal(me.install(local(source)))).toMatchObject({ code: "plugin_path_unsafe" });
    expect(me.everything()).toEqual({ folders: [] });
  });

  it("replaces a plugin with the same id only when asked to, and removes the old files", async () => {
    const me = operator();
    await me.install(local(folder("lab")));
    const next = local(folder("lab", { version: "2.0.0" }));
    expect(await refusal(me.install(next))).toMatchObject({ code: "install_exists" });
    await me.install(next, { replace: true });
    expect(me.folders()).toHaveLength(1);
    expect(await said(await me.host(), "lab")).toBe("2.0.0");
  });

  it("does not hand the settings of a plugin that was added by hand to another of its id", async () => {
    const me = operator({ plugins: { load: { paths: [folder("lab")] } } });
    const other = local(folder("lab"));
    expect(await refusal(me.install(other))).toMatchObject({ code: "install_exists" });
    expect((await me.install(other, { replace: true })).warnings).toEqual([expect.stringContaining("in its place")]);
  });

  it.each(["__proto__", "../../up", "a.b c"])("keeps the id %s out of paths and prototypes", async (id) => {
    const me = operator();
    const outcome = await me.install(local(folder("lab", { manifest: { id } }))).catch((error) => error);
    if (outcome.code) expect([outcome.code, me.everything()]).toEqual(["manifest_invalid", { folders: [] }]);
    else expect(Object.entries(me.config().plugins.entries)).toEqual([[id, { enabled: true }]]);
    expect(readdirSync(me.home)).toEqual([".chela"]);
  });
});

describe("linking a folder", () => {
  it("uses it in place, once however often it is linked, and leaves it there on uninstall", async () => {
    const me = operator();
    const source = folder("lab");
    await me.install(local(source, true));
    await me.install(local(source, true));
    expect(me.config().plugins).toEqual({ load: { paths: [source] }, entries: { lab: { enabled: true } } });
    expect((await (await me.host()).plugins.inspect("lab")).install.installPath).toBe(source);
    await me.uninstall(["lab"]);
    expect(me.config().plugins).toEqual({ load: { paths: [] }, entries: {} });
    expect(existsSync(join(source, "index.js"))).toBe(true);
  });

  it("gives way to a copy that replaces it", async () => {
    const me = operator();
    await me.install(local(folder("lab"), true));
    await me.install(local(folder("lab", { version: "2.0.0" })), { replace: true });
    expect(await said(await me.host(), "lab")).toBe("2.0.0");
  });

  it("can be undone after the folder has gone", async () => {
    const me = operator();
    const source = folder("lab");
    await me.install(local(source, true));
    rmSync(source, { recursive: true });
    await me.uninstall(["lab"]);
    expect(me.config().plugins).toEqual({ load: { paths: [] }, entries: {} });
  });

  it("says which dependencies it lacks", async () => {
    const source = folder("lab", { pack: { dependencies: { "not-there": "1" } } });
    expect((await operator().install(local(source, true))).warnings).toEqual([expect.stringContaining("not-there")]);
  });

  it("refuses a folder that anyone may write to", async () => {
    const source = folder("lab");
    chmodSync(source, 0o777);
    expect(await refusal(operator().install(local(source, true)))).toMatchObject({ code: "plugin_path_unsafe" });
  });
});

describe("a package's entries", () => {
  const block = (openclaw, files = {}) => ({ pack: { openclaw }, files });
  const typed = (says: string) => `const version: string = "";\n${pluginFiles("lab", { says })["index.js"]}`;
  const built = (says: string) => pluginFiles("lab", { says })["index.js"];

  it.each([
    [
      "the declared build",
      { runtimeExtensions: ["./out.js"] },
      { "out.js": built("1"), "dist/main.js": built("2") },
      "1",
    ],
    ["the twin in dist", {}, { "dist/main.js": built("2") }, "2"],
    ["the TypeScript source", {}, {}, "3"],
  ])("serve from %s", async (_name, more, files, answer) => {
    const me = operator();
    await me.install(
      local(folder("lab", block({ extensions: ["./main.ts"], ...more }, { "main.ts": typed("3"), ...files }))),
    );
    expect(await said(await me.host(), "lab")).toBe(answer);
  });

  const extensions = ["./index.js"];
  it.each([
    ["a declared build that is missing", block({ extensions, runtimeExtensions: ["./dist/x.js"] }), "package_invalid"],
    [
      "builds that do not pair",
      block({ extensions, runtimeExtensions: ["./index.js", "./index.js"] }),
      "package_invalid",
    ],
    ["a built setup entry with no source", block({ extensions, runtimeSetupEntry: "./index.js" }), "package_invalid"],
    [
      "a source outside the package",
      block({ extensions: ["../x.ts"], runtimeExtensions: extensions }),
      "plugin_path_unsafe",
    ],
    ["no entries", block({}), "package_invalid"],
    ["a newer plugin API", block({ extensions, compat: { pluginApi: ">=2099.1.1" } }), "plugin_incompatible"],
    ["a broken manifest", { files: { "openclaw.plugin.json": "{" } }, "manifest_invalid"],
    ["an unusable schema", { manifest: { configSchema: { type: "nonsense" } } }, "manifest_invalid"],
    ["a dependency from git", { pack: { dependencies: { dep: "github:a/b" } } }, "package_invalid"],
    ["a dependency in another folder", { pack: { dependencies: { dep: "file:../dep" } } }, "package_invalid"],
  ])("are refused for %s, and nothing is left", async (_name, options, code) => {
    const me = operator();
    expect(await refusal(me.install(local(folder("lab", options))))).toMatchObject({ code });
    expect(me.everything()).toEqual({ folders: [] });
  });

  it.each([
    ["openclaw.plugin.json", "manifest_missing"],
    ["package.json", "package_invalid"],
  ])("are refused without %s", async (file, code) => {
    const entries = entriesOf(pluginFiles("lab")).filter(({ path }) => path !== `package/${file}`);
    expect(await refusal(operator().install(archive(tarball(entries))))).toMatchObject({ code });
  });
});

describe("installing a tarball", () => {
  it.each(["package/", "./", "lab-1.0.0/"])("finds the package under %s", async (top) => {
    const me = operator();
    const entries = Object.entries(pluginFiles("lab")).map(([name, body]) => ({ path: top + name, body }));
    await me.install(archive(tarball(entries)));
    expect(await said(await me.host(), "lab")).toBe("1.0.0");
  });

  it("refuses a path that leaves the package, and writes nothing there", async () => {
    const me = operator();
    for (const path of ["package/../../../../../out", join(me.home, "out"), "package\\..\\..\\out"]) {
      const error = await refusal(me.install(withEntries({ path, body: "x" })));
      expect(error).toMatchObject({ code: "plugin_path_unsafe" });
    }
    expect([readdirSync(me.home), me.everything()]).toEqual([[".chela"], { folders: [] }]);
  });

  it("leaves out links and devices, so that nothing is written or read through one", async () => {
    const me = operator();
    const outside = scratch({ key: "secret" });
    await me.install(
      withEntries(
        { path: "package/door", type: "SymbolicLink", linkpath: outside },
        { path: "package/door/planted", body: "x" },
        { path: "package/key", type: "Link", linkpath: join(outside, "key") },
        { path: "package/pipe", type: "FIFO" },
      ),
    );
    expect(readdirSync(outside)).toEqual(["key"]);
    expect(readdirSync(installedAt(me)).sort()).toEqual(["door", "index.js", "openclaw.plugin.json", "package.json"]);
    expect(me.progress).toContainEqual(expect.stringContaining("Leaving out links"));
  });

  it("drops set-user-id and others' right to write", async () => {
    const me = operator();
    await me.install(withEntries({ path: "package/run", mode: 0o6777, body: "x" }));
    expect(statSync(join(installedAt(me), "run")).mode & 0o7122).toBe(0o100);
  });

  const whole = tarball(entriesOf(pluginFiles("lab")));
  const links = () =>
    Array.from({ length: 50_001 }, (_, n) => ({ path: `package/${n}`, type: "SymbolicLink", linkpath: "x" }));
  it.each([
    [
      "a file past the size limit",
      () => withEntries({ path: "package/big", size: 513 * 2 ** 20 }),
      "install_too_large",
    ],
    ["too many entries", () => archive(tarball(links())), "install_too_large"],
    ["folders nested too deep", () => withEntries({ path: `${"a/".repeat(70)}b` }), "install_too_large"],
    ["half a download", () => archive(whole.subarray(0, whole.length / 2)), "install_source_invalid"],
    ["a web page", () => archive("<html>Not found</html>"), "install_source_invalid"],
    ["an empty file", () => archive(""), "install_source_invalid"],
    ["a path that leads nowhere", () => local(join(scratch(), "gone.tgz")), "install_source_invalid"],
    ["a tarball to link", () => ({ ...archive(whole), link: true }), "install_source_invalid"],
  ])("refuses %s, and nothing is left", async (_name, source, code) => {
    const me = operator();
    expect(await refusal(me.install(source()))).toMatchObject({ code });
    expect(me.everything()).toEqual({ folders: [] });
  });
});
