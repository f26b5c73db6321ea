import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { plugin } from "./support.js";

describe("file formats", () => {
  it.each([
    ["a.ts", "enum E { A = 7 }; export const value: number = E.A;"],
    ["a.mts", "export const value = 7 satisfies number;"],
    ["a.cts", 'import path = require("node:path"); export = { value: path.basename("/1234567").length };'],
    ["a.tsx", "/** @jsx h */ const h = (_: string, props: any) => props.n; export const value = <b n={7} />;"],
    ["a.js", "export const value = 7;"],
    ["a.js", "exports.value = 7;"],
    ["a.mjs", "export const value = 7;"],
    ["a.cjs", "this.value = 7; return; exports.value = 8;"],
    ["a.json", '\uFEFF{ "value": 7 }'],
    ["a.ts", 'import { sep } from "node:path"; module.exports = { value: 6 + sep.length };'],
    ["a.ts", "\uFEFF#!/usr/bin/env node\r\nexport const value = 7;\r\n"],
    ["a.cjs", "#!/usr/bin/env node\nexports.value = 7; // no line end"],
    ["a.ts", "const d = (c: any) => { c.n = 7 }; @d class A {}; export const value = (A as any).n;"],
    ["a.ts", "export let value = 0; { using _ = { [Symbol.dispose]() { value = 7 } } }"],
  ])("loads %s: %s", async (name, source) => {
    expect((await plugin({ [name]: source }).load(name)).value).toBe(7);
    const required = plugin({ [name]: source, "main.cjs": `module.exports = require("./${name}");` });
    expect((await required.load("main.cjs")).value).toBe(7);
  });

  it("imports JSON with and without attributes, as one value", async () => {
    const { all } = await plugin({
      "data.json": { a: 1 },
      "index.ts": `
        import plain, { a } from "./data.json";
        import typed from "./data.json" with { type: "json" };
        const options = { with: { type: "json" } };
        export const all = async () => [a, plain, typed, require("./data.json"),
          (await import("./data.json", { with: { type: "json" } })).default,
          (await import("./data.json", options)).default];`,
    }).load();
    const [a, ...copies] = await all();
    expect(a).toBe(1);
    expect([...new Set(copies)]).toEqual([{ a: 1 }]);
  });

  it("runs modules in strict mode, and CommonJS as it asks", async () => {
    const test = "(function () { return this === undefined })()";
    const space = plugin({
      "a.js": `export const strict = ${test};`,
      "b.cjs": `exports.strict = ${test};`,
      "c.cjs": `"use strict"; exports.strict = ${test}; () => import("x");`,
    });
    const loaded = await Promise.all(["a.js", "b.cjs", "c.cjs"].map(space.load));
    expect(loaded.map(({ strict }) => strict)).toEqual([true, false, true]);
  });

  it("gives the default export of CommonJS as Node does", async () => {
    const loaded = await plugin({
      "lib.cjs": 'Object.defineProperty(exports, "__esModule", { value: true }); exports.default = 1; exports.b = 2;',
      "index.js": 'export { default as whole, b } from "./lib.cjs";',
    }).load("index.js");
    expect({ ...loaded }).toEqual({ whole: { default: 1, b: 2 }, b: 2 });
  });

  it.each(["./lib.cjs", "dep"])("gives TypeScript the default that %s marks, as OpenClaw does", async (from) => {
    const lib = 'Object.defineProperty(exports, "__esModule", { value: true }); exports.default = 1; exports.b = 2;';
    const loaded = await plugin({
      "lib.cjs": lib,
      "node_modules/dep/index.js": lib,
      "plain.cjs": "module.exports = { default: 3 };",
      "index.ts": `import one, { b } from "${from}"; import * as all from "${from}"; import plain from "./plain.cjs";
        export default [one, b, all.default, all.b, (await import("${from}")).default, plain];`,
    }).load();
    expect(loaded.default).toEqual([1, 2, 1, 2, 1, { default: 3 }]);
  });

  it("runs CommonJS that esbuild has bundled", async () => {
    const loaded = await plugin({
      "index.cjs": [
        "var __toESM = (mod) => ({ default: mod, own: true });",
        'var import_path = __toESM(require("node:path"));',
        'var import_os = require("node:os");',
        'module.exports = { own: import_path.own, os: import_os, later: () => import("node:path") };',
      ].join("\n"),
    }).load("index.cjs");
    expect(loaded.own).toBe(true);
    expect(loaded.os).toBe((await import("node:os")).default);
    expect(await loaded.later()).toHaveProperty("join");
  });

  it.each(["", "await 0;"])("leaves code in strings alone %s", async (wait) => {
    const text = '\nvar a = require("a");\nimport b from "b";\nimport("c"); import.meta.url;\nexport {\n  d\n};\n';
    const loaded = await plugin({
      "index.ts": `${wait} export const text = \`${text}\`; import { sep } from "node:path"; export { sep };
        export * from "node:os"; export { join } from "node:path"; using _ = null;
        export const object = { import(x) { return x } };`,
    }).load();
    expect([loaded.text, loaded.object.import(1), loaded.sep.length]).toEqual([text, 1, 1]);
    expect([typeof loaded.tmpdir, typeof loaded.join]).toEqual(["function", "function"]);
  });
});

describe.each(["", "await 0;"])("a module's scope %s", (wait) => {
  it("has import.meta, __dirname and require", async () => {
    const space = plugin({
      "lib.ts": "",
      "index.ts": `${wait} export const { url, dirname, filename, resolve } = import.meta;
        export const cjs = [__dirname, __filename, require.resolve("./lib.js"), require.resolve("fs")];`,
    });
    const loaded = await space.load();
    const at = (name) => join(space.dir, name);
    expect(loaded).toMatchObject({
      url: pathToFileURL(at("index.ts")).href,
      dirname: space.dir,
      filename: at("index.ts"),
      cjs: [space.dir, at("index.ts"), at("lib.ts"), "fs"],
    });
    expect(["./lib.js", "./none.png", "./", "fs"].map((each) => loaded.resolve(each))).toEqual([
      ...["lib.ts", "none.png", "/"].map((name) => pathToFileURL(at(name)).href),
      "node:fs",
    ]);
  });

  it("may declare those names itself", async () => {
    const loaded = await plugin({
      "lib.cjs": "module.exports = 3;",
      "index.ts": `import { createRequire } from "node:module"; ${wait}
        const require = createRequire(import.meta.url), __dirname = 1, __filename = 2, module = 4, exports = 5;
        var lib = require("./lib.cjs");
        export default [__dirname, __filename, lib, module, exports];`,
    }).load();
    expect(loaded.default).toEqual([1, 2, 3, 4, 5]);
  });

  it("keeps every form of import and export", async () => {
    const loaded = await plugin({
      "it's é.ts": 'export default 1; export const b = 2, größe = 3; const c = 4; export { c as "c-d" };',
      "index.ts": `${wait}
        import a, {
          b as renamed,
          größe,
          "c-d" as cd,
        } from "./it's é.js";
        import again, * as all from "./it's é.js";
        export * as nested from "./it's é.js";
        export * from "./it's é.js";
        export { default as first } from "./it's é.js";
        export const b = [a, renamed, größe, cd, again, all.b];`,
    }).load();
    expect({ ...loaded, nested: loaded.nested.b }).toEqual({
      b: [1, 2, 3, 4, 1, 2],
      größe: 3,
      "c-d": 4,
      first: 1,
      nested: 2,
    });
  });

  it("takes the argument of import() at once", async () => {
    const loaded = await plugin({
      "a.ts": "export default 'a'",
      "index.ts": `${wait} export const run = async () => {
        let name = "./a.js";
        const first = import(/* a comment */ name);
        name = "./b.js";
        return [(await first).default, (await import(await Promise.resolve("./a.js"))).default];
      };`,
    }).load();
    expect(await loaded.run()).toEqual(["a", "a"]);
  });
});
