import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { describe, expect, it } from "vitest";
import { scratch } from "../support/scratch.js";
import { installed } from "./support.js";

const project = fileURLToPath(new URL("../../", import.meta.url));

/** Bundles a script with the loader, laid out as the CLI is. Each run has to end by itself, and gives its result. */
const program = async (body: string) => {
  const dir = scratch();
  const outfile = join(dir, "adapters/bin/main.mjs");
  const contents = `
    import { subscribe } from "node:diagnostics_channel";
    import { once } from "node:events";
    import { createRequire } from "node:module";
    import * as Effect from "effect/Effect";
    import * as ManagedRuntime from "effect/ManagedRuntime";
    import { moduleLoaderLayer } from "./src/adapters/loader/layer.js";
    import { ModuleLoader } from "./src/services/ports/module-loader.js";
    const [rootDir, cacheDir] = process.argv.slice(2);
    const children = [];
    subscribe("child_process", (event) => children.push(event.process));
    const runtime = ManagedRuntime.make(moduleLoaderLayer({ cacheDir }));
    const spaces = [];
    const generation = (use, host = { pluginId: "demo" }) => runtime.runPromise(Effect.scoped(Effect.gen(function* () {
      const observer = { missingImport() {}, missedLookup() {}, removedImport() {} };
      const space = yield* (yield* ModuleLoader).open({ rootDir, host, observer });
      spaces.push(space);
      return use(yield* space.load("index.ts"));
    })));
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  await build({ stdin: { contents, resolveDir: project }, outfile, bundle: true, format: "esm", platform: "node" });
  symlinkSync(join(project, "node_modules"), join(dir, "node_modules"), "junction");
  symlinkSync(join(project, "src/adapters/plugin-sdk"), join(dir, "adapters/plugin-sdk"), "junction");
  return async (args: string[], flags: string[] = []) => {
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [...flags, outfile, ...args]);
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  };
};

describe("in a process of its own", () => {
  it("stops esbuild once idle, and with a warm cache loads no transformer", async () => {
    const run = await program(`
      const opened = [];
      const { extensions } = createRequire(import.meta.url);
      const loadJs = extensions[".js"];
      extensions[".js"] = (module, file) => (opened.push(file), loadJs(module, file));
      const exports = await generation((exports) => exports);
      await Promise.all(children.map((child) => (child.ref(), once(child, "exit"))));
      const tools = ["esbuild", "sucrase"].filter((name) => opened.some((file) => file.includes(name)));
      return { values: [exports.n, exports.late()], children: children.length, tools };`);
    const dir = scratch({
      "late.ts": "export default 8 as number;",
      "index.ts": `import "openclaw/plugin-sdk/tool-results";
        export const n = await 7; export const late = () => require("./late.js").default;`,
    });
    const args = [dir, scratch()];
    expect(await run(args)).toMatchObject({ values: [7, 8], tools: ["esbuild", "sucrase"] });
    expect(await run(args)).toEqual({ values: [7, 8], children: 0, tools: [] });
  });

  it("collects closed generations and their hosts, even while the spaces are held", async () => {
    const run = await program(`
      const refs = [];
      const reload = async () => {
        const host = { pluginId: "demo" };
        refs.push(new WeakRef(host), await generation(({ held }) => new WeakRef(held), host));
      };
      for (let n = 0; n < 100; n++) await reload();
      await new Promise(setImmediate);
      gc();
      return { spaces: spaces.length, alive: refs.filter((ref) => ref.deref()).length };`);
    const dir = scratch({
      ...installed("cjs", {}, { "index.js": "exports.a = 1" }),
      ...installed("esm", { type: "module" }, { "index.js": "export const b = 1" }),
      "index.ts": `export * from "cjs"; export * from "esm"; export * from "node:path"; export * from "node:module";
        export * from "openclaw/plugin-sdk/plugin-entry"; export * from "openclaw/plugin-sdk/runtime-store";
        export const held = new Uint8Array(5e6); await import("./a.js"); require("cjs");`,
      "a.ts": "export const a = 1;",
    });
    expect(await run([dir, scratch()], ["--expose-gc"])).toEqual({ spaces: 100, alive: 0 });
  });

  it("loads ESM-only dependencies where Node cannot require them", async () => {
    const run = await program("return generation((exports) => exports.default);");
    const esm = { type: "module", exports: { import: "./index.js" } };
    const files = { "index.js": 'export * from "./state.js";', "state.js": "export const state = { n: 7 };" };
    const dir = scratch({
      ...installed("early", esm, files),
      ...installed("late", esm, files),
      "lazy.ts": 'export { state as early } from "early"; export { state as late } from "late";',
      "index.ts": `import { state } from "early"; const { early, late } = require("./lazy.js");
        export default [early === state, late.n, late === (await import("late")).state];`,
    });
    const flag = "--no-experimental-require-module";
    expect(await run([dir], process.allowedNodeEnvironmentFlags.has(flag) ? [flag] : [])).toEqual([true, 7, true]);
  });
});
