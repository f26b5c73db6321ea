import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, describe, expect, it, vi } from "vitest";
import { loadBundledEntryExportSync } from "../../src/adapters/plugin-sdk/channel-entry-contract.js";
import { getRuntimeConfig } from "../../src/adapters/plugin-sdk/runtime-config-snapshot.js";
import { echoSource, startHost, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { bundledChannel } from "./support.js";

const CONTRACT = `"openclaw/plugin-sdk/channel-entry-contract"`;

/** A plugin whose entry is in `dist/`, and whose tool loads what it is asked to. */
const loader = (files = {}) =>
  writePlugin(scratch(), "p", {
    openclaw: { extensions: ["./dist/index.js"] },
    files: {
      "dist/index.js": `import { loadBundledEntryExportSync } from ${CONTRACT};
        import { counter } from "../api.js";
        export default (api) => api.registerTool({ ...${echoSource("load")}, execute: (_id, reference) => {
          counter.imported += 1;
          try { return { content: [], details: { ...loadBundledEntryExportSync(import.meta.url, reference) } }; }
          catch (error) { return { content: [], details: error.message }; }
        } });`,
      "api.ts": `export const counter: { imported: number } = { imported: 0 };`,
      ...files,
    },
  });

const load = async (host, specifier: string, exportName?: string) =>
  (await host.tools.invoke("load", { specifier, exportName })).details;

it("a public file is one instance in a generation, however it is reached, and another in each host", async () => {
  const plugins = [loader()];
  const [one, two] = [await startHost({ plugins }), await startHost({ plugins })];
  expect(await load(one, "../api.js", "counter")).toEqual({ imported: 1 });
  expect(await load(one, join(plugins[0] as string, "api.ts"), "counter")).toEqual({ imported: 2 });
  expect(await load(two, "../api.js", "counter")).toEqual({ imported: 1 });
});

it("a public file sees the config of the host that loads it", async () => {
  const source = `import { getRuntimeConfig } from "openclaw/plugin-sdk/runtime-config-snapshot";
    export const seen = getRuntimeConfig().own;`;
  const plugins = [loader({ "runtime-api.js": source })];
  for (const own of [{ host: 1 }, { host: 2 }]) {
    expect(await load(await startHost({ plugins, config: { own } }), "../runtime-api.js", "seen")).toEqual(own);
  }
});

describe("a public file that is loaded outside a host", () => {
  const seen = (files: Record<string, string>, named = "") => {
    const home = scratch({ "api.cjs": "exports.seen = globalThis.readConfig();", ...files });
    // Node's own require would find the built package, so the file is handed this copy of the SDK.
    vi.stubGlobal("readConfig", getRuntimeConfig);
    const env = { HOME: home, CHELA_CONFIG_PATH: "", OPENCLAW_CONFIG_PATH: named, WHO: "al" };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const entry = pathToFileURL(join(home, "index.js")).href;
    return loadBundledEntryExportSync(entry, { specifier: "./api.cjs", exportName: "seen" });
  };
  afterEach(() => void vi.unstubAllEnvs().unstubAllGlobals());

  it("sees the config file, and no other code does", () => {
    const files = { ".chela/chela.json5": `{ own: "$\{WHO}" /* note */ }`, "other.json5": "{ own: 2 }" };
    expect([seen({}), seen(files, "~/other.json5"), seen(files)]).toEqual([{}, { own: 2 }, { own: "al" }]);
    expect(getRuntimeConfig).toThrow(expect.objectContaining({ code: "sdk_no_host" }));
  });

  it.each(["{ key: hunter2 }", "[]", '{ own: [{ $include: "./more.json5" }] }'])("is refused the config %s", (text) => {
    expect(() => seen({ ".chela/chela.json5": text })).toThrow(expect.objectContaining({ code: "config_unreadable" }));
  });
});

it("with no name it gives the default export, and a name that is not there is an error", async () => {
  const host = await startHost({ plugins: [loader({ "main.js": "export default { a: 1 };" })] });
  expect(await load(host, "../main.js")).toEqual({ a: 1 });
  expect(await load(host, "../main.js", "constructor")).toMatch(/has no export named constructor/);
});

it("a file outside the manifest's folder is refused, through a link too", async () => {
  const path = loader();
  const outside = join(writeFiles(scratch(), { "far.js": `throw new Error("it ran");` }), "far.js");
  symlinkSync(outside, join(path, "near.js"));
  const host = await startHost({ plugins: [path] });
  for (const specifier of [outside, "../near.js"])
    expect(await load(host, specifier)).toMatch(/outside the plugin's folder/);
});

it("a setup entry loads none of its parts in the set-up pass", async () => {
  const given = bundledChannel("chat", { manifest: { activation: { onStartup: false } } });
  const files = { ...given.files, "channel.js": `throw new Error("it ran");` };
  const host = await startHost({ plugins: [writePlugin(scratch(), "chat", { ...given, files })] });
  expect(host.logs.filter(({ diagnostic }) => diagnostic)).toEqual([]);
});
