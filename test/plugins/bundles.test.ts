import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { catalogHost } from "../../src/adapters/presets/cli.js";
import { declaredServers } from "../../src/domain/mcp/declared.js";
import { PluginCatalog } from "../../src/services/plugins/plugin-catalog.js";
import { hostOptions, inline, startHost, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";

const ref = (name: string) => `\${${name}}`;
const local = { command: "node" };
const mcpJson = (mcpServers) => ({ ".mcp.json": { mcpServers } });

/** What a real host finds. No server is connected. */
const survey = async (paths, { plugins = {}, ...rest }: any = {}, handedIn = []) => {
  const { options } = hostOptions({ config: { plugins: { load: { paths }, ...plugins } }, plugins: handedIn, ...rest });
  const catalog = await Effect.runPromise(Effect.provide(PluginCatalog, catalogHost(options)));
  const declared = declaredServers(
    {},
    catalog.plugins.filter(({ enablement }) => enablement.enabled),
  );
  return {
    stateDir: options.stateDir,
    plugins: catalog.plugins,
    endpoints: Object.fromEntries(declared.servers.map(({ name, endpoint }) => [name, endpoint])) as any,
    diagnostics: [...catalog.diagnostics, ...declared.diagnostics],
  };
};

describe("finding bundles", () => {
  it("tells the formats apart, and prefers a native plugin", async () => {
    const dir = scratch({
      "a/plugin.json": { name: "std" },
      "a/mcp.json": { mcpServers: { std: local } },
      "a/.mcp.json": { unread: local },
      "Bare Dir/.mcp.json": { bare: local },
      "c/.claude-plugin/plugin.json": { name: "My Pack.v2", mcpServers: { inline: local } },
      "c/plugin.json": { name: "other" },
      "c/index.js": "throw new Error('imported')",
      "u/.cursor-plugin/plugin.json": {},
      "x/.codex-plugin/plugin.json": { mcpServers: "./more.json" },
      "x/.mcp.json": { servers: { usual: local } },
      "x/more.json": { mcpServers: { more: local } },
      "z/notes.txt": "",
    });
    writePlugin(dir, "skills", { files: { ".claude-plugin/plugin.json": {}, ...mcpJson({ unread: local }) } });
    const { plugins, endpoints, diagnostics } = await survey([dir]);
    expect(plugins.map(({ id, bundle }) => `${id} ${bundle?.format}`)).toEqual([
      "bare-dir claude",
      "std agent",
      "my-pack-v2 claude",
      "skills undefined",
      "u cursor",
      "x codex",
    ]);
    expect(Object.keys(endpoints)).toEqual(["bare", "std", "inline", "usual", "more"]);
    expect(diagnostics).toEqual([]);
  });

  it("finds them in an extensions folder, whatever they are called, and by their manifest's path", async () => {
    const stateDir = scratch({ "extensions/hooks/.mcp.json": { a: local } });
    const named = scratch({ ".codex-plugin/plugin.json": { name: "named" } });
    const { plugins } = await survey([join(named, ".codex-plugin/plugin.json")], { stateDir });
    expect(plugins).toMatchObject([
      { id: "named", rootDir: named, bundle: { format: "codex" } },
      { id: "hooks", origin: "global" },
    ]);
  });

  it("gives no server of a bundle that is denied, or is in the workspace and not enabled", async () => {
    const workspace = scratch({ ".openclaw/extensions/w/.mcp.json": { w: local } });
    const paths = [scratch({ "no/.mcp.json": { no: local }, "yes/.mcp.json": { yes: local } })];
    const config = { agents: { defaults: { workspace } }, plugins: { load: { paths }, deny: ["no"] } };
    const { plugins, endpoints } = await survey([], { config });
    expect(plugins.map(({ id }) => id)).toEqual(["no", "yes", "w"]);
    expect(Object.keys(endpoints)).toEqual(["yes"]);
  });
});

describe("a plugin's servers", () => {
  it("have their paths from the plugin's folder", async () => {
    const root = writePlugin(scratch(), "native", {
      manifest: {
        mcpServers: {
          servers: { command: "node", args: ["./s.js", "@scope/name", "--x"] },
          own: { command: "bin/run", workingDirectory: "data" },
        },
      },
    });
    const embedded = inline("embedded", () => {}, { mcpServers: { free: { command: "./run" } } });
    expect((await survey([root], {}, [embedded])).endpoints).toEqual({
      free: { transport: "stdio", command: "./run", args: [], env: {} },
      servers: {
        transport: "stdio",
        command: "node",
        args: [join(root, "s.js"), "@scope/name", "--x"],
        env: {},
        cwd: root,
      },
      own: { transport: "stdio", command: join(root, "bin/run"), args: [], env: {}, cwd: join(root, "data") },
    });
  });

  it("have their placeholders filled once, even in an odd folder", async () => {
    const root = writeFiles(
      join(scratch(), `it's $& ${ref("TOKEN")}`),
      mcpJson({
        a: {
          command: "node",
          args: [`${ref("CLAUDE_PLUGIN_ROOT")}/s.js`, ref("PORT:-80"), `$${ref("TOKEN")}`, ref("UNSET")],
        },
        b: { type: "http", url: "https://b.example", headers: { Authorization: `Bearer ${ref("TOKEN")}` } },
      }),
    );
    const { endpoints, diagnostics } = await survey([], { env: { TOKEN: "hunter22" } }, [root]);
    expect(endpoints.a).toMatchObject({
      args: [`${root}/s.js`, "80", ref("TOKEN"), ref("UNSET")],
      env: { CLAUDE_PLUGIN_ROOT: root },
    });
    expect(endpoints.b.headers).toEqual({ Authorization: "Bearer hunter22" });
    expect(diagnostics).toMatchObject([{ code: "config_env_missing", message: expect.stringContaining("UNSET") }]);
  });

  it("get a data folder and none of the host's variables, in the Agent Plugins format", async () => {
    const root = scratch({
      "plugin.json": { name: "std" },
      "mcp.json": { mcpServers: { a: { ...local, args: [ref("PLUGIN_DATA"), ref("TOKEN")] } } },
    });
    const { endpoints, stateDir } = await survey([root], { env: { TOKEN: "hunter22" } });
    const data = join(stateDir, "plugin-data/std");
    expect(endpoints.a).toMatchObject({ args: [data, ref("TOKEN")], env: { PLUGIN_ROOT: root, PLUGIN_DATA: data } });
    expect(existsSync(data)).toBe(true);
  });

  it("read the same with comments, trailing commas, a byte order mark and CRLF", async () => {
    const text = '\uFEFF// mine\r\n{ "//": "note",\r\n "a": { "command": "node", /* x */ "args": ["-v",], },\r\n}\r\n';
    const root = scratch(mcpJson({ a: { ...local, args: ["-v"] } }));
    const clean = await survey([root]);
    const typed = await survey([writeFiles(root, { ".mcp.json": text })]);
    expect(typed.endpoints).toEqual(clean.endpoints);
    expect(typed).toMatchObject({ endpoints: { a: { args: ["-v"] } }, diagnostics: [] });
  });

  it.each([
    ['{ "mcpServers": {\n  "a": { "command": "no', "cut short", 2],
    ["[]", "must hold an object", 1],
    ['{\n\n"mcpServers": [] }', "mcpServers must be an object", 3],
  ])("are lost only from the file that holds %j", async (text, says, line) => {
    const root = scratch({ ".claude-plugin/plugin.json": { mcpServers: { kept: local } }, ".mcp.json": text });
    const { plugins, endpoints, diagnostics } = await survey([root]);
    expect(plugins[0].problem).toBeUndefined();
    expect(Object.keys(endpoints)).toEqual(["kept"]);
    expect(diagnostics).toMatchObject([
      {
        level: "error",
        code: "mcp_file_invalid",
        message: expect.stringContaining(says),
        location: { file: join(root, ".mcp.json"), line },
      },
    ]);
  });

  it("are not read from a file that is missing, outside the folder, or writable by anyone", async () => {
    const dir = scratch({
      "outside.json": { out: local },
      "b/.claude-plugin/plugin.json": { mcpServers: ["../outside.json", "link.json", "absent.json"] },
      "b/.mcp.json": { open: local },
    });
    symlinkSync(join(dir, "outside.json"), join(dir, "b/link.json"));
    chmodSync(join(dir, "b/.mcp.json"), 0o666);
    const { endpoints, diagnostics } = await survey([join(dir, "b")]);
    expect(endpoints).toEqual({});
    expect(diagnostics.map(({ code }) => code)).toEqual([...Array(3).fill("plugin_path_unsafe"), "mcp_file_invalid"]);
  });
});

describe("a bundle in a running host", () => {
  it("is loaded, and is reloaded when its servers change", async () => {
    const root = writeFiles(join(scratch(), "pack"), mcpJson({ a: local }));
    const host = await startHost({ plugins: [root] });
    expect((await host.plugins.reload()).pluginIds).toEqual([]);
    writeFiles(root, mcpJson({ b: local }));
    expect((await host.plugins.reload()).pluginIds).toEqual(["pack"]);
    expect(await host.plugins.inspect("pack")).toMatchObject({
      plugin: { status: "loaded" },
      mcpServers: [{ name: "b" }],
    });
  });
});

describe("hostile files", () => {
  const found = async (given) => (await survey([writePlugin(scratch(), "p", given)])).plugins[0];

  it("takes no contract from a __proto__ key", async () => {
    const { manifest } = await found({ manifest: JSON.parse('{ "contracts": { "__proto__": { "tools": ["a"] } } }') });
    expect(manifest.contracts?.tools).toBeUndefined();
  });

  it.each(["a\ud800", "a\0"])("sets aside a plugin with the id %j", async (id) => {
    const { problem } = await found({ manifest: { id, mcpServers: { a: { command: ref("PLUGIN_DATA") } } } });
    expect(problem?.code).toBe("manifest_invalid");
  });

  it("names the fault of an entry with 20,000 segments", async () => {
    const { problem } = await found({ openclaw: { extensions: ["a/".repeat(20_000)] } });
    expect(problem?.code).toBe("package_invalid");
  });

  it("names each malformed field of a large manifest once", async () => {
    const { warnings } = await found({ manifest: { skills: Array(20_000).fill(1), name: 1 } });
    expect(warnings.map(({ message }) => /so (\w+) is ignored/.exec(message)?.[1])).toEqual(["name", "skills"]);
  });

  it("fills placeholders, and leaves those that never close", async () => {
    const open = "${A:-".repeat(50_000);
    const { mcpServers } = await found({ manifest: { mcpServers: { a: { url: `${ref("A:-a")}${open}` } } } });
    expect(mcpServers?.[0].entry).toEqual({ url: `a${open}` });
  });
});
