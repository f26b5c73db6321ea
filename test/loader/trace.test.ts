import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch, writeFiles } from "../support/scratch.js";
import { installed, makeLoader, plugin } from "./support.js";

/** Where `text` is in `source`. */
const at = (source: string, text: string) => {
  const lines = source.slice(0, source.indexOf(text)).split("\n");
  return { line: lines.length, column: (lines.at(-1) as string).length + 1 };
};

const typed = `import { sep } from "node:path";
interface Gone {
  a: string;
}
export function inner(_: Gone) {   const é = [sep, "é"]; throw new Error(é.join()); }
`;

describe("trace", () => {
  it.each([
    ["TypeScript", "a.ts", typed],
    ["top-level await", "a.ts", `${typed}await 0;`],
    ["a hashbang and CRLF", "a.ts", `#!/bin/node\n${typed}`.replaceAll("\n", "\r\n")],
    ["plain CommonJS", "a.js", '\nexports.inner = () => { throw new Error("no") }'],
    ["CommonJS on one line", "a.js", 'exports.inner = () => { throw new Error("no") }'],
  ])("gives the author's lines and columns for %s, cold and warm", async (_, name, source) => {
    const index = 'import { inner } from "./a.js";\n\ntype T = 1;\n\n\n  inner();';
    const dir = writeFiles(join(scratch(), "a (b) #é"), { [name]: source, "index.ts": index });
    const cacheDir = scratch();
    for (const cache of [undefined, cacheDir, cacheDir]) {
      const space = makeLoader(cache).open(dir);
      const { stack, location } = space.trace(await space.failure());
      const { line, column } = at(source, "new Error");
      expect(location).toEqual({ file: join(dir, name), line, column });
      expect(stack).toContain(`${join(dir, name)}:${line}:${column}`);
      expect(stack).toContain(`${join(dir, "index.ts")}:6:3`);
    }
  });

  it("finds the plugin's call beneath the host's, the SDK's and a dependency's frames", async () => {
    const source = `import { call } from "dep";
      import { jsonResult } from "openclaw/plugin-sdk/tool-results";
      export const register = (api: any) => {
        jsonResult({ toJSON: call(api.registerTool) });
      };`;
    const space = plugin({
      ...installed("dep", { openclaw: {} }, { "index.js": "export const call = (f) => () => f();" }),
      "index.ts": source,
    });
    const seen: unknown[] = [];
    (await space.load()).register({ registerTool: () => seen.push(space.trace(new Error()).location) });
    expect(seen).toEqual([{ file: join(space.dir, "index.ts"), ...at(source, "jsonResult(") }]);
  });

  it.each([
    ["bad.ts", '\nconst é = "é"; const = 1;', { line: 2, column: 22 }],
    ["bad.ts", "await 0;\nconst = 1;", { line: 2, column: 7 }],
    ["bad.cjs", "\n\nconst = 1;", { line: 3, column: 7 }],
    ["bad.ts", "type T = 1;\n\nexport const a = /(?<a>.)(?<a>.)/;", { line: 3 }],
    ["bad.json", '{\n  "a": 1,\n}', { line: 3, column: 1 }],
  ])("places a syntax error in %s: %j", async (name, source, position) => {
    for (const index of [`import "./${name}";`, `require("./${name}");`]) {
      const space = plugin({ [name]: source, "index.ts": index });
      const error = await space.failure();
      expect(error).toBeInstanceOf(SyntaxError);
      expect(error.message).toContain(join(space.dir, name));
      expect(space.trace(error).location).toMatchObject({ file: join(space.dir, name), ...position });
    }
  });

  it.each([
    ['import { a } from "./none.js"; a();', "./none.js", "ERR_MODULE_NOT_FOUND"],
    ['export * from "none";', "none", "ERR_MODULE_NOT_FOUND"],
    ['import "dep/hidden.js";', "dep/hidden.js", "ERR_MODULE_NOT_FOUND"],
    ['await import("#none");', "#none", "ERR_MODULE_NOT_FOUND"],
    ['require("@sinclair/typebox");', "@sinclair/typebox", "MODULE_NOT_FOUND"],
  ])("names the specifier and the importer for %s", async (statement, specifier, code) => {
    const space = plugin({
      ...installed("dep", { exports: "./index.js" }, { "index.js": "", "hidden.js": "" }),
      "a.ts": `type T = 1;\n\n${statement}`,
      "index.ts": 'import "./a.js";',
    });
    const file = join(space.dir, "a.ts");
    const error = await space.failure();
    expect(error).toMatchObject({ code, message: expect.stringContaining(`'${specifier}' imported from ${file}`) });
    expect(space.trace(error).location).toMatchObject({ file, line: 3 });
  });

  it.each(["module", "commonjs"])("points at the import of a %s dependency that throws", async (type) => {
    const space = plugin({
      ...installed("dep", { type }, { "index.js": 'throw new Error("no")' }),
      "index.ts": '\nimport "dep";',
    });
    expect(space.trace(await space.failure()).location).toEqual({
      file: join(space.dir, "index.ts"),
      line: 2,
      column: 1,
    });
  });

  it("takes any thrown value", () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const { trace } = plugin({});
    for (const value of [undefined, null, 1, "text", Symbol(), {}, { stack: 1 }, Object.create(null), proxy]) {
      expect(trace(value)).toEqual({ stack: undefined, location: undefined });
    }
  });

  it("gives the file alone, and no wrong line, once the cache has been emptied", async () => {
    const cacheDir = scratch();
    const space = makeLoader(cacheDir).open(scratch({ "index.ts": 'throw new Error("no")' }));
    const error = await space.failure();
    rmSync(cacheDir, { recursive: true });
    expect(space.trace(error).location).toEqual({ file: join(space.dir, "index.ts") });
  });
});
