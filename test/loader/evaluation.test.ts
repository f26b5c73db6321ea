import { describe, expect, it } from "vitest";
import { fc } from "../support/property.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { makeLoader, plugin } from "./support.js";

describe.each(["", "await 0;"])("cycles %s", (wait) => {
  it("keeps bindings live", async () => {
    const loaded = await plugin({
      "a.ts": `${wait} export let n = 0; export const bump = () => { [n] = [n + 1] };`,
      "index.ts": `import { n, bump } from "./a.js"; export * from "./a.js"; ${wait} bump(); export const seen = n;`,
    }).load();
    loaded.bump();
    expect([loaded.seen, loaded.n]).toEqual([1, 2]);
  });

  it("can call a function declaration before its file, or the files that it imports, have run", async () => {
    const loaded = await plugin({
      "index.ts": `import { early } from "./a.js"; import { two } from "./b.js"; import { sep } from "node:path"; ${wait}
        export function three() { return two() + sep.length }; export { early };`,
      "a.ts": 'import { three } from "./index.js"; export const early = three();',
      "b.ts": "export function two() { return 2 }",
    }).load();
    expect(loaded.early).toBe(3);
  });

  it("passes names through an export * that is part of the cycle", async () => {
    const loaded = await plugin({
      "index.ts": `export * from "./a.js"; export * from "./c.cjs"; export * from "./b.js"; ${wait}`,
      "a.ts": 'export * from "./index.js"; export const a = 1;',
      "c.cjs": "exports.c = 2;",
      "b.ts": 'import { a, c } from "./a.js"; export const b = a + c;',
    }).load();
    expect({ ...loaded }).toEqual({ a: 1, b: 3, c: 2 });
  });
});

describe("evaluation", () => {
  it("gives require the unfinished exports in a cycle", async () => {
    const loaded = await plugin({
      "index.ts": 'import b from "./b.cjs"; export function f() {}; export default b;',
      "b.cjs": 'exports.early = 1; exports.seen = [typeof require("./index.js").f, require("./c.cjs")];',
      "c.cjs": 'module.exports = Object.keys(require("./b.cjs"));',
    }).load();
    expect(loaded.default.seen).toEqual(["function", ["early"]]);
  });

  it("runs any graph in depth-first order, and each file once under concurrent loads", async () => {
    const size = 6;
    const node = fc.record({ imports: fc.uniqueArray(fc.nat(size - 1), { maxLength: 3 }), waits: fc.boolean() });
    const loader = makeLoader();
    await fc.assert(
      fc.asyncProperty(fc.array(node, { minLength: size, maxLength: size }), async (graph) => {
        const dir = scratch({ "log.cjs": "module.exports = [];" });
        graph.forEach(({ imports, waits }, n) => {
          const head = imports.map((each) => `import "./${each}.js";`).join("");
          writeFiles(dir, { [`${n}.js`]: `${head} ${waits ? "await 0;" : ""} require("./log.cjs").push(${n});` });
        });
        const seen = new Set();
        const order = (n) => (seen.has(n) ? [] : seen.add(n) && [...graph[n].imports.flatMap(order), n]);

        const alone = loader.open(dir);
        await alone.load("0.js");
        expect(await alone.load("log.cjs")).toEqual(order(0));

        const together = loader.open(dir);
        await Promise.all([...graph, ...graph].map((_, n) => together.load(`${n % size}.js`)));
        expect((await together.load("log.cjs")).toSorted()).toEqual([0, 1, 2, 3, 4, 5]);
      }),
      { numRuns: 25 },
    );
  });

  it("makes every concurrent import() wait for the one evaluation", async () => {
    const { many } = await plugin({
      "slow.ts": "await new Promise(setImmediate); export const state = {};",
      "index.ts": `export const many = () =>
        Promise.all(Array.from({ length: 100 }, async () => (await import("./slow.js")).state));`,
    }).load();
    expect([...new Set(await many())]).toEqual([{}]);
  });

  it.each([
    ["throws", 'throw new Error("no")'],
    ["throws nothing", "throw undefined"],
    ["rejects", 'await Promise.reject(new Error("no"))'],
    ["has a syntax error", "const = 1"],
    ["imports what is not there", 'import "./none.js"'],
  ])("fails the same way every time when a file %s", async (_, source) => {
    const space = plugin({
      "bad.ts": source,
      "a.ts": 'import "./bad.js"; export {}',
      "b.ts": 'await import("./bad.js")',
    });
    const first = await space.failure("a.ts");
    writeFiles(space.dir, { "bad.ts": "", "none.ts": "" });
    for (const file of ["a.ts", "bad.ts", "b.ts"]) expect(await space.failure(file)).toBe(first);
  });

  it("refuses to require top-level await, and can still import it", async () => {
    const loaded = await plugin({
      "slow.ts": "export const n = await 7;",
      "a.ts": 'export { n } from "./slow.js";',
      "index.ts": 'export const now = () => require("./a.js").n; export const later = () => import("./a.js");',
    }).load();
    expect(loaded.now).toThrow(expect.objectContaining({ code: "ERR_REQUIRE_ASYNC_MODULE" }));
    expect((await loaded.later()).n).toBe(7);
    expect(loaded.now()).toBe(7);
  });

  it("does not call a `then` that an entry exports", async () => {
    const space = plugin({ "index.cjs": 'exports.then = () => { throw new Error("called") }; exports.n = 7;' });
    expect(await space.outcome("index.cjs")).toMatchObject({ right: { n: 7 } });
  });

  it("sees edits in a new space, and not in the old one", async () => {
    const loader = makeLoader(scratch());
    const dir = scratch({ "index.ts": "export default 1" });
    const old = loader.open(dir);
    await old.load();
    writeFiles(dir, { "index.ts": "export default 2" });
    expect([(await old.load()).default, (await loader.open(dir).load()).default]).toEqual([1, 2]);
  });

  it("lets code that outlives its space finish with the same instances", async () => {
    const loader = makeLoader();
    const space = loader.open(
      scratch({
        "state.ts": "export const state = {};",
        "late.ts": 'export { state } from "./state.js";',
        "index.ts": 'export { state } from "./state.js"; export const late = () => import("./late.js");',
      }),
    );
    const loaded = await space.load();
    await loader.close();
    expect((await loaded.late()).state).toBe(loaded.state);
    expect((await space.failure()).message).toMatch(/was unloaded/);
  });
});
