import { chmodSync, linkSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { mapExport } from "../../src/adapters/loader/resolve/package-map.js";
import { fc } from "../support/property.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { installed, makeLoader, plugin } from "./support.js";

const esm = { type: "module" };

describe("paths", () => {
  it.each([
    ["./a.js", "a.ts"],
    ["./a.js", "a.tsx"],
    ["./a.mjs", "a.mts"],
    ["./a.cjs", "a.cts"],
    ["./a.ts", "a.ts"],
    ["./a", "a.ts"],
    ["./a.config", "a.config.ts"],
    ["./a", "a/index.ts"],
    ["./a/", "a/index.js"],
    ["./a%20b.js", "a b.ts"],
    ["./100%.js", "100%.ts"],
    ["./#a.js", "#a.ts"],
  ])("takes %s to mean %s", async (specifier, file) => {
    const space = plugin({ [file]: "export default __filename", "index.ts": `export { default } from "${specifier}"` });
    expect((await space.load()).default).toBe(join(space.dir, file));
  });

  it("has one instance of a file, however it is reached, in an awkward read-only folder", async () => {
    const dir = writeFiles(join(scratch(), "my plugins (new) #1", "plügin 插件"), {
      "state.ts": "export const state = {};",
      "index.ts": `
        import Module, { createRequire } from "module";
        import * as all from "node:module";
        import { state } from "./state.js";
        export { jsonResult } from "openclaw/plugin-sdk/tool-results";
        const url = new URL("./state.ts", import.meta.url);
        const makers = [createRequire, Module.createRequire, all.createRequire, require("module").Module.createRequire];
        export const states = [
          { state }, require("./state"), module.require("./state"), await import(url), await import(url.href),
          await import(import.meta.dirname + "/state.js"), await import("./link.js"),
          ...makers.map((make) => make(import.meta.url)("./state.js")),
          createRequire(import.meta.dirname + "/")("./state.js"),
        ].map((each) => each.state);`,
    });
    symlinkSync(join(dir, "state.ts"), join(dir, "link.ts"));
    const before = readdirSync(dir);
    chmodSync(dir, 0o555);
    onTestFinished(() => chmodSync(dir, 0o755));

    const space = makeLoader(scratch()).open(dir);
    const { states, jsonResult } = await space.load();
    expect([states.length, new Set(states).size, typeof jsonResult]).toEqual([12, 1, "function"]);
    expect(space.files()).toEqual([join(dir, "state.ts"), join(dir, "index.ts")]);
    expect(readdirSync(dir)).toEqual(before);
  });

  it("gives each query an instance of its own", async () => {
    const loaded = await plugin({
      "a.ts": "export const url = import.meta.url;",
      "index.ts": `export const all = await Promise.all(
        ["./a.js", "./a.js?v=1", "./a.ts?v=1", new URL("./a.ts?v=2", import.meta.url)].map((each) => import(each)));`,
    }).load();
    expect(new Set(loaded.all).size).toBe(3);
    expect(loaded.all.map(({ url }) => new URL(url).search)).toEqual(["", "?v=1", "?v=1", "?v=2"]);
  });

  it("imports a data: URL", async () => {
    const space = plugin({ "index.ts": 'export { default } from "data:text/javascript,export default 7"' });
    expect((await space.load()).default).toBe(7);
  });

  it("serves the SDK to a file beside the plugin's folder", async () => {
    const dir = scratch({
      "shared/a.js": 'export { jsonResult } from "openclaw/plugin-sdk/tool-results";',
      "demo/index.ts": 'export * from "../shared/a.js";',
    });
    expect((await makeLoader().open(join(dir, "demo")).load()).jsonResult).toBeTypeOf("function");
  });
});

describe("packages", () => {
  it("follows #imports and self-references", async () => {
    const loaded = await plugin({
      "package.json": {
        name: "@me/demo",
        exports: { "./a": "./src/a.js" },
        imports: { "#src/*": { node: "./src/*.js" }, "#sdk": "openclaw/plugin-sdk/tool-results", "#fs": "fs" },
      },
      "src/a.ts": "export const a = {};",
      "index.ts": `export { a } from "#src/a"; export { a as b } from "@me/demo/a";
        export { jsonResult } from "#sdk"; export { existsSync } from "#fs";`,
    }).load();
    expect(loaded.a).toEqual({});
    expect(loaded.b).toBe(loaded.a);
    expect([typeof loaded.jsonResult, typeof loaded.existsSync]).toEqual(["function", "function"]);
  });

  it("uses the import condition for imports, and the require condition for require", async () => {
    const loaded = await plugin({
      ...installed(
        "dual",
        { exports: { browser: "./none.js", import: "./a.mjs", require: "./a.cjs" } },
        { "a.mjs": "export const by = 'import'", "a.cjs": "exports.by = 'require'" },
      ),
      "index.ts": `import { by } from "dual"; export default [by, (await import("dual")).by, require("dual").by];`,
    }).load();
    expect(loaded.default).toEqual(["import", "import", "require"]);
  });

  it("loads ESM-only dependencies, in their turn, even with top-level await", async () => {
    const loaded = await plugin({
      ...installed(
        "only",
        { ...esm, exports: { import: "./a.js" } },
        { "a.js": "await 0; export let seen = globalThis.chelaTurn; export const bump = () => seen++;" },
      ),
      "first.ts": "globalThis.chelaTurn = 1;",
      "index.ts": `import "./first.js"; import { seen, bump } from "only";
        delete globalThis.chelaTurn; bump(); export default seen;`,
    }).load();
    expect(loaded.default).toBe(2);
  });

  it("shares ordinary dependencies between spaces, but not those that declare OpenClaw", async () => {
    const body = { "index.js": "export const state = {};" };
    const dir = scratch({
      ...installed("plain", esm, body),
      ...installed("peer", { ...esm, peerDependencies: { openclaw: "*" } }, body),
      ...installed(
        "keyed",
        { ...esm, clawdbot: {}, main: "esm" },
        { "esm/package.json": esm, "esm/index.js": body["index.js"] },
      ),
      "index.ts": ["plain", "peer", "keyed"].map((name) => `export { state as ${name} } from "${name}";`).join(""),
    });
    const loader = makeLoader();
    const space = loader.open(dir);
    const [a, b] = [await space.load(), await loader.open(dir).load()];
    expect([a.plain === b.plain, a.peer === b.peer, a.keyed === b.keyed]).toEqual([true, false, false]);
    expect(space.files()).toEqual([join(dir, "index.ts")]);
  });

  it("loads a plugin that is itself installed, with hoisted dependencies", async () => {
    const dir = scratch({
      ...installed("dep", { main: "lib" }, { "lib/index.js": "module.exports = 7" }),
      ...installed(
        "@me/demo",
        {},
        { "index.ts": 'export * from "./a.js"', "a.js": 'export { default as n } from "dep"' },
      ),
    });
    const space = makeLoader().open(join(dir, "node_modules/@me/demo"));
    expect((await space.load()).n).toBe(7);
    expect(space.files()).toHaveLength(2);
  });

  it("loads linked packages once, and keeps apart files that only share their content", async () => {
    const dir = scratch({ "store/index.js": 'export { state } from "./state.js";' });
    for (const name of ["a", "b"]) {
      const real = writeFiles(join(dir, "packages", name), {
        "package.json": { name, openclaw: {} },
        "state.js": `export const state = { name: "${name}" };`,
      });
      linkSync(join(dir, "store/index.js"), join(real, "index.js"));
    }
    writeFiles(dir, {
      "real/index.ts": ["a", "alias", "b"].map((name) => `export { state as ${name} } from "${name}";`).join(""),
    });
    mkdirSync(join(dir, "real/node_modules"));
    for (const [name, to] of Object.entries({ a: "a", alias: "a", b: "b" })) {
      symlinkSync(join(dir, "packages", to), join(dir, "real/node_modules", name));
    }
    symlinkSync(join(dir, "real"), join(dir, "linked"));

    const space = makeLoader().open(join(dir, "linked"));
    const loaded = await space.load();
    expect(await space.load("../real/index.ts")).toBe(loaded);
    expect(loaded.alias).toBe(loaded.a);
    expect([loaded.a.name, loaded.b.name]).toEqual(["a", "b"]);
  });

  it("finds a package that was installed after an import of it failed", async () => {
    const space = plugin({ "index.ts": 'export const get = () => import("late");' });
    const { get } = await space.load();
    await expect(get()).rejects.toThrow("Install the plugin's dependencies");
    writeFiles(space.dir, installed("late", { exports: "./a.js" }, { "a.js": "exports.n = 7" }));
    expect((await get()).n).toBe(7);
  });

  it("loads a native addon", async () => {
    // vitest brings rollup, whose parser is one.
    const require = createRequire(import.meta.url);
    const scope = join(dirname(require.resolve("rollup/package.json")), "../@rollup");
    const addon = require.resolve(join(scope, readdirSync(scope).find((name) => name.startsWith("rollup-")) as string));
    const space = plugin({ "index.ts": `export const { parse } = require(${JSON.stringify(addon)});` });
    expect(addon).toMatch(/\.node$/);
    expect((await space.load()).parse).toBeTypeOf("function");
  });

  it("lends typebox to a plugin that has none, and prefers the plugin's own", async () => {
    const index = `import { Type } from "typebox"; export const schema = Type.String();`;
    const lent = await plugin({ "index.ts": `${index} export { Check } from "typebox/value";` }).load();
    expect([lent.schema.type, lent.Check(lent.schema, "a")]).toEqual(["string", true]);
    const own = installed("typebox", {}, { "index.js": "exports.Type = { String: () => 'own' }" });
    expect((await plugin({ ...own, "index.ts": index }).load()).schema).toBe("own");
  });

  it("reads exports maps as Node does", () => {
    const path = fc.constantFrom("./a.js", "./b.js", "./lib/a.js", "./lib/*.js", null);
    const conditions = (of) => fc.dictionary(fc.constantFrom("import", "require", "node", "browser", "default"), of);
    const target = fc.oneof(path, conditions(fc.oneof(path, conditions(path))));
    const key = fc.constantFrom(".", "./a", "./*", "./x/*", "./x/*.js", "./x/a");
    const subpath = fc.constantFrom(".", "./a", "./b", "./x/a", "./x/b", "./x/b.js");
    const dir = scratch();
    const files = { "a.js": "", "b.js": "", "lib/a.js": "", "lib/b.js": "" };
    const { resolve } = createRequire(join(dir, "index.js"));
    let count = 0;

    fc.assert(
      fc.property(fc.dictionary(key, target), subpath, (exports, wanted) => {
        const name = `p${count++}`;
        writeFiles(dir, installed(name, { exports }, files));
        const mapped = mapExport(exports, wanted, "require");
        const asNode = () => resolve(name + wanted.slice(1));
        if (mapped && mapped.slice(2) in files) expect(asNode()).toBe(join(dir, "node_modules", name, mapped));
        else expect(asNode).toThrow();
      }),
    );
  });
});
