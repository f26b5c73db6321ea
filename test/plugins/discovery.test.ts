import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { echoSource, refusal, startHost, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";

const offering = (tool: string) => `export default (api) => api.registerTool(${echoSource(tool)});`;
const loading = (...paths: string[]) => ({ config: { plugins: { load: { paths } } } });
const toolNames = async (host) => (await host.tools.list()).map(({ name }) => name);
const errorOf = async (host, id: string) =>
  (await host.diagnostics()).find((d) => d.pluginId === id && d.level === "error");

/** Code that leaves a file behind if it is ever run. */
const tripwire = (dir: string) => ({
  source: `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(join(dir, "ran"))}, ""); export default () => {};`,
  tripped: () => existsSync(join(dir, "ran")),
});

describe("which entry is loaded", () => {
  const built = {
    openclaw: { extensions: ["./src/index.ts"], runtimeExtensions: ["./out/main.js"] },
    files: { "src/index.ts": offering("source"), "out/main.js": offering("built"), "dist/index.js": offering("twin") },
  };

  it("a declared build wins for a configured path", async () => {
    expect(await toolNames(await startHost(loading(writePlugin(scratch(), "p", built))))).toEqual(["built"]);
  });

  it("a declared build serves when the source is not shipped", async () => {
    const dir = writePlugin(scratch(), "p", { ...built, files: { "out/main.js": offering("built") } });
    expect(await toolNames(await startHost(loading(dir)))).toEqual(["built"]);
  });

  it("a workspace plugin runs from its source", async () => {
    const workspace = scratch();
    writePlugin(join(workspace, ".openclaw/extensions"), "p", built);
    const config = { agents: { defaults: { workspace } }, plugins: { entries: { p: { enabled: true } } } };
    expect(await toolNames(await startHost({ config }))).toEqual(["source"]);
  });

  it.each(["dist/index.js", "dist/index.mjs", "dist/src/index.js"])(
    "an undeclared build is found at %s",
    async (twin) => {
      const files = { "src/index.ts": offering("source"), [twin]: offering("twin") };
      const dir = writePlugin(scratch(), "p", { openclaw: { extensions: ["./src/index.ts"] }, files });
      expect(await toolNames(await startHost(loading(dir)))).toEqual(["twin"]);
    },
  );

  it("TypeScript with no build runs from its source", async () => {
    const dir = writePlugin(scratch(), "p", {
      openclaw: { extensions: ["./main.ts"] },
      files: { "main.ts": offering("source") },
    });
    expect(await toolNames(await startHost(loading(dir)))).toEqual(["source"]);
  });

  it("several entries pair with their builds by position", async () => {
    const openclaw = { extensions: ["a.ts", "b.ts"], runtimeExtensions: ["out/1.js", "out/2.js"] };
    const dir = writePlugin(scratch(), "p", {
      openclaw,
      files: { "out/1.js": offering("one"), "out/2.js": offering("two") },
    });
    expect(await toolNames(await startHost(loading(dir)))).toEqual(["one", "two"]);
  });

  it("a folder with no package.json has its index file loaded, and a named file is its own entry", async () => {
    const manifest = (id) => ({ id, configSchema: {} });
    const dir = scratch({
      "a/openclaw.plugin.json": manifest("a"),
      "a/index.ts": offering("index"),
      "b/openclaw.plugin.json": manifest("b"),
      "b/other.mjs": offering("named"),
    });
    expect(await toolNames(await startHost(loading(join(dir, "a"), join(dir, "b/other.mjs"))))).toEqual([
      "index",
      "named",
    ]);
  });

  it("a plugin gets zod from the SDK, with a portability warning", async () => {
    const source = `import { z } from "openclaw/plugin-sdk/zod"; export default (api) => api.logger.info(z.string().parse("ok"));`;
    const host = await startHost(loading(writePlugin(scratch(), "p", { source })));
    expect(host.logs.map(({ message, diagnostic }) => diagnostic?.code ?? message)).toEqual([
      "plugin_not_portable",
      "ok",
    ]);
  });

  it("a package under an old product name loads, with a portability warning", async () => {
    const dir = scratch({
      "package.json": { type: "module", clawdbot: { extensions: ["./main.js"] } },
      "moltbot.plugin.json": { id: "old", configSchema: {}, contracts: { tools: ["old_tool"] } },
      "main.js": offering("old_tool"),
    });
    const host = await startHost(loading(dir));
    expect(await toolNames(host)).toEqual(["old_tool"]);
    expect((await host.diagnostics()).map(({ code }) => code)).toEqual(["plugin_not_portable", "plugin_not_portable"]);
  });
});

describe("a faulty package is set aside before its code runs, and its sibling serves", () => {
  const cases: Record<string, [code: string, says: RegExp, make: (dir: string, source: string) => unknown]> = {
    "a declared build that is missing": [
      "package_invalid",
      /package\.json:\d+:\d+: The entry "dist\/gone.js" does not exist/,
      () => ({ openclaw: { runtimeExtensions: ["dist/gone.js"] } }),
    ],
    "builds that do not pair with the entries": [
      "package_invalid",
      /runtimeExtensions pairs with extensions/,
      () => ({ openclaw: { runtimeExtensions: ["index.js", "index.js"] } }),
    ],
    "a built setup entry with no source": [
      "package_invalid",
      /runtimeSetupEntry needs setupEntry/,
      () => ({ openclaw: { runtimeSetupEntry: "index.js" } }),
    ],
    "a missing built setup entry": [
      "package_invalid",
      /"gone.js" does not exist/,
      () => ({ openclaw: { setupEntry: "index.js", runtimeSetupEntry: "gone.js" } }),
    ],
    "a source path that escapes, beside a valid build": [
      "plugin_path_unsafe",
      /outside the plugin's folder/,
      () => ({ openclaw: { extensions: ["../x.ts"], runtimeExtensions: ["index.js"] } }),
    ],
    "a setup entry that escapes": [
      "plugin_path_unsafe",
      /outside/,
      () => ({ openclaw: { setupEntry: "../good/index.js" } }),
    ],
    "an entry that is a link to outside": [
      "plugin_path_unsafe",
      /outside/,
      (dir, source) => {
        writeFiles(dir, { "elsewhere/x.js": source });
        mkdirSync(join(dir, "bad"));
        symlinkSync(join(dir, "elsewhere"), join(dir, "bad/lib"));
        return { openclaw: { extensions: ["lib/x.js"] } };
      },
    ],
    "a broken package.json": [
      "package_invalid",
      /package\.json:1:\d+: .*cut short/,
      () => ({ files: { "package.json": '{ "name": ' } }),
    ],
    "a manifest cut short": [
      "manifest_invalid",
      /openclaw\.plugin\.json:2:\d+: .*cut short/,
      () => ({ files: { "openclaw.plugin.json": '{ "id": "bad",\n "configSchema": {' } }),
    ],
    "a manifest with no schema": [
      "manifest_invalid",
      /configSchema is required/,
      () => ({ manifest: { configSchema: undefined } }),
    ],
    "a manifest whose tool list is not one": [
      "manifest_invalid",
      /json:\d+:\d+: contracts\.tools must be a list of strings/,
      () => ({ manifest: { contracts: { tools: "a" } } }),
    ],
    "a manifest that is too large": [
      "manifest_invalid",
      /limit is 262144/,
      () => ({ manifest: { description: "x".repeat(300_000) } }),
    ],
    "a config schema that is not one": [
      "manifest_invalid",
      /json:3:3: .*configSchema is not a usable schema/,
      () => ({ manifest: { configSchema: { type: "thing" } } }),
    ],
    "a plugin API from the future": [
      "plugin_incompatible",
      />=2027\.1\.0/,
      () => ({ openclaw: { compat: { pluginApi: ">=2027.1.0" } } }),
    ],
    "a least host version from the future": [
      "plugin_incompatible",
      /2026\.12\.1/,
      () => ({ openclaw: { install: { minHostVersion: "2026.12.1" } } }),
    ],
  };

  it.each(Object.keys(cases))("%s", async (name) => {
    const [code, says, make] = cases[name];
    const dir = scratch();
    const wire = tripwire(dir);
    const bad = writePlugin(dir, "bad", { source: wire.source, ...(make(dir, wire.source) as object) });
    const host = await startHost(loading(bad, writePlugin(dir, "good", { source: offering("good_tool") })));
    expect(await errorOf(host, "bad")).toMatchObject({
      code,
      message: expect.stringMatching(says),
      fix: expect.stringMatching(/\w/),
    });
    expect((await host.plugins.inspect("bad")).plugin.status).toBe("error");
    expect(await toolNames(host)).toEqual(["good_tool"]);
    expect(wire.tripped()).toBe(false);
  });

  it("no manifest", async () => {
    const dir = scratch();
    const wire = tripwire(dir);
    writeFiles(dir, {
      "bare/package.json": { name: "@scope/bare", openclaw: { extensions: ["index.js"] } },
      "bare/index.js": wire.source,
    });
    expect(await errorOf(await startHost(loading(join(dir, "bare"))), "bare")).toMatchObject({
      code: "manifest_missing",
    });
    expect(wire.tripped()).toBe(false);
  });

  it("an installed package that names no entry", async () => {
    const stateDir = scratch();
    writePlugin(join(stateDir, "extensions"), "p", { openclaw: { extensions: undefined } });
    expect(await errorOf(await startHost({ stateDir }), "p")).toMatchObject({ code: "package_invalid" });
  });

  it("the reserved id", async () => {
    expect((await errorOf(await startHost(loading(writePlugin(scratch(), "node-mcp"))), "node-mcp")).message).toMatch(
      /id is reserved/,
    );
  });

  it.skipIf(process.platform === "win32").each(["", "index.js"])("anyone can write to its %j", async (name) => {
    const dir = writePlugin(scratch(), "open");
    chmodSync(join(dir, name), 0o777);
    expect(await errorOf(await startHost(loading(dir)), "open")).toMatchObject({ code: "plugin_path_unsafe" });
  });
});

describe("a manifest as people save it", () => {
  const clean = '{\n  "id": "p",\n  "configSchema": {},\n  "contracts": { "tools": ["t"] }\n}\n';
  it.each([
    ["comments", clean.replace("{\n", "{ // mine\n /* all */\n")],
    ["trailing commas", clean.replace('["t"] }', '["t",], },')],
    ["a byte order mark", `\uFEFF${clean}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
  ])("loads with %s", async (_name, text) => {
    const host = await startHost(
      loading(writePlugin(scratch(), "p", { source: offering("t"), files: { "openclaw.plugin.json": text } })),
    );
    expect(await toolNames(host)).toEqual(["t"]);
    expect(await host.diagnostics()).toEqual([]);
  });

  it("loads without a malformed field that gates nothing, and says so", async () => {
    const manifest = { version: 2, contracts: { tools: ["t"] } };
    const host = await startHost(loading(writePlugin(scratch(), "p", { source: offering("t"), manifest })));
    expect(await toolNames(host)).toEqual(["t"]);
    expect(await host.diagnostics()).toMatchObject([
      { level: "warn", message: expect.stringContaining("version must be string, so version is ignored") },
    ]);
  });

  it.each([">=2026.3.24-beta.2", "^2026.3.2", "2026.4.1", ">=1.0.0", "2026.9", "*"])(
    "takes the plugin API range %s",
    async (pluginApi) => {
      const dir = writePlugin(scratch(), "p", { source: offering("t"), openclaw: { compat: { pluginApi } } });
      expect(await toolNames(await startHost(loading(dir)))).toEqual(["t"]);
    },
  );
});

describe("where plugins are found", () => {
  it("a folder of plugins, without old copies or ordinary packages", async () => {
    const dir = scratch({ "lodash/package.json": { name: "lodash" }, "lodash/index.js": "", "notes.txt": "" });
    writePlugin(dir, "a");
    writePlugin(join(dir, "@scope"), "b");
    for (const name of ["c.bak", "d.backup-1", "e.disabled"]) writePlugin(dir, name);
    const host = await startHost(loading(dir));
    expect((await host.plugins.list()).map(({ id }) => id)).toEqual(["b", "a"]);
  });

  it("beside the config file and in the state folder, and relative to the config", async () => {
    const dir = scratch({ "etc/chela.json5": "{ plugins: { load: { paths: ['../mine/rel', '~/home'] } } }" });
    writePlugin(join(dir, "etc/extensions"), "beside");
    writePlugin(join(dir, "state/extensions"), "state");
    writePlugin(join(dir, "mine"), "rel");
    writePlugin(dir, "home");
    const host = await startHost({
      config: join(dir, "etc/chela.json5"),
      stateDir: join(dir, "state"),
      env: { HOME: dir },
    });
    expect((await host.plugins.list()).map(({ id, origin }) => `${id} ${origin}`)).toEqual([
      "rel config",
      "home config",
      "state global",
      "beside global",
    ]);
  });

  it("a configured plugin shadows a global one of its id, which is reported", async () => {
    const dir = scratch();
    writePlugin(join(dir, "extensions"), "p", { source: offering("global") });
    const host = await startHost({
      ...loading(writePlugin(dir, "p", { source: offering("configured") })),
      stateDir: dir,
    });
    expect(await toolNames(host)).toEqual(["configured"]);
    expect(await host.diagnostics()).toContainEqual(
      expect.objectContaining({ code: "plugin_shadowed", source: join(dir, "extensions/p/index.js") }),
    );
  });

  it("an odd, linked, read-only folder loads once, and nothing is written there", async () => {
    const dir = scratch();
    const source = `import { textResult } from "openclaw/plugin-sdk/tool-results";
      export default (api) => { api.logger.info("registered"); api.registerTool({ name: "t", parameters: {}, execute: () => textResult("hi") }); };`;
    const real = writePlugin(join(dir, "my plugins #1 größe"), "p", {
      source,
      manifest: { contracts: { tools: ["t"] } },
    });
    linkSync(join(real, "index.js"), join(dir, "hard-link.js"));
    symlinkSync(real, join(dir, "link"));
    const before = readdirSync(real);
    chmodSync(real, 0o555);
    const host = await startHost({ ...loading(real, join(dir, "link"), `${real}/`), plugins: [join(dir, "link")] });
    chmodSync(real, 0o755);
    expect((await host.tools.invoke("t")).content).toEqual([{ type: "text", text: "hi" }]);
    expect(host.logs.map(({ message }) => message)).toEqual(["registered"]);
    expect(readdirSync(real)).toEqual(before);
  });

  it("a configured path that leads nowhere is reported where it is written, and the rest serve", async () => {
    const dir = scratch({ "chela.json5": "{ plugins: { load: { paths: [\n  './gone',\n  './p',\n] } } }" });
    writePlugin(dir, "p", { source: offering("t") });
    const host = await startHost({ config: join(dir, "chela.json5") });
    expect((await host.diagnostics())[0]).toMatchObject({
      code: "plugin_path_missing",
      location: { line: 2, column: 3 },
    });
    expect(await toolNames(host)).toEqual(["t"]);
  });

  it("a broken link in a folder of plugins is reported", async () => {
    const dir = scratch();
    symlinkSync(join(dir, "gone"), join(dir, "policy"));
    writePlugin(dir, "p");
    expect(await (await startHost(loading(dir))).diagnostics()).toMatchObject([
      { message: expect.stringContaining("policy does not exist") },
    ]);
  });

  it("a path that the application names must be there", async () => {
    expect(await refusal(startHost({ plugins: [join(scratch(), "gone")] }))).toMatchObject({
      code: "plugin_path_missing",
    });
  });

  it("a listing names dependencies that are not installed", async () => {
    const pack = {
      openclaw: { extensions: ["index.js"] },
      type: "module",
      dependencies: { here: "1", gone: "1", openclaw: "*" },
    };
    const dir = writePlugin(scratch({ "node_modules/here/index.js": "" }), "p", { files: { "package.json": pack } });
    expect((await (await startHost(loading(dir))).plugins.list())[0].dependencyStatus.missing).toEqual(["gone"]);
  });
});

describe("a plugin whose code is broken", () => {
  it.each([
    [
      "throws when imported",
      "index.ts",
      "const n: number = 1;\n\nthrow new Error(`boom ${n}`);",
      "plugin_import_failed",
      /index\.ts:3:7: Importing it failed: boom 1/,
    ],
    [
      "has a syntax error",
      "index.ts",
      "export default {\n  register( {\n",
      "plugin_import_failed",
      /index\.ts:3:\d+: /,
    ],
    [
      "lacks a dependency",
      "index.ts",
      "\nimport x from 'not-installed';\nexport default x;",
      "plugin_import_failed",
      /index\.ts:2:\d+: .*not-installed/,
    ],
    [
      "throws in register",
      "index.ts",
      "type T = 1;\nexport default () => {\n  throw new Error('no');\n};",
      "plugin_register_failed",
      /index\.ts:3:9: register\(\) failed: no/,
    ],
    ["exports no entry", "index.ts", "export const x = 1;", "plugin_entry_invalid", /neither a function nor/],
    [
      "has another id",
      "index.ts",
      "export default { id: 'other', register() {} };",
      "plugin_entry_invalid",
      /"other".*"bad"/,
    ],
  ])("%s: it is set aside, with its own line", async (_name, entry, text, code, says) => {
    const dir = scratch();
    const bad = writePlugin(dir, "bad", { openclaw: { extensions: [entry] }, files: { [entry]: text } });
    const host = await startHost(loading(bad, writePlugin(dir, "good", { source: offering("good_tool") })));
    expect(await errorOf(host, "bad")).toMatchObject({ code, message: expect.stringMatching(says) });
    expect(await toolNames(host)).toEqual(["good_tool"]);
  });
});
