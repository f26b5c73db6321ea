import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sdkDir } from "../../src/adapters/loader/installation.js";
import { parseSdkSpecifier } from "../../src/adapters/loader/sdk/specifier.js";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { findHost } from "../../src/adapters/plugin-sdk/lib/host.js";
import { SUBPATHS_2026_9 } from "../../src/domain/checks/release-subpaths.js";
import { scratch } from "../support/scratch.js";
import { installed, makeLoader, plugin } from "./support.js";

const results = "openclaw/plugin-sdk/tool-results";
const quiet = { missing: [], missed: [], removed: [] };
const names = (reports) => reports.map(({ name }) => name);

describe("the SDK", () => {
  it("is one instance by every route and spelling", async () => {
    const spellings = ["openclaw", "chela", "@openclaw", "clawdbot", "moltbot"].map((each) =>
      results.replace("openclaw", each),
    );
    const space = plugin({
      "index.ts": `import { jsonResult } from "${results}";
        import sdk from "${results}.js";
        import { createRequire } from "node:module";
        export const all = [
          { jsonResult }, sdk, createRequire(import.meta.url)("${results}"), require(require.resolve("${results}")),
          await import(import.meta.resolve("${results}")),
          ...await Promise.all(${JSON.stringify(spellings)}.map((each) => import(each))),
        ].map((each) => each.jsonResult);`,
    });
    const { all } = await space.load();
    expect([...new Set(all)]).toEqual([expect.any(Function)]);
    expect(names(space.seen.removed)).toEqual(spellings.slice(3));
    expect(space.seen.missing).toEqual([]);
  });

  it("serves every subpath of the inventory, synchronously", async () => {
    const served = Object.keys(inventory).filter((key) => inventory[key] !== "test-only");
    const space = makeLoader(scratch()).open(
      scratch({ "index.cjs": 'module.exports = (key) => require("openclaw/plugin-sdk/" + key);' }),
    );
    const load = await space.load("index.cjs");
    for (const key of served) load(key);
    expect(space.seen.missing).toEqual([]);
  });

  it("is bound to the host of each space", async () => {
    const loader = makeLoader();
    const helper = JSON.stringify(join(sdkDir, "lib/require-host.js"));
    const dir = scratch({ "index.ts": `export { requireHost } from ${helper};` });
    const [a, b] = [loader.open(dir, "a"), loader.open(dir, "b")];
    const loaded = await Promise.all([a.load(), b.load()]);
    expect(loaded.map(({ requireHost }) => requireHost("x").pluginId)).toEqual(["a", "b"]);
    expect(a.files()).toEqual([join(dir, "index.ts")]);
  });

  it("finds an entered host from code that the loader did not load", async () => {
    const host: any = { pluginId: "native" };
    expect(await makeLoader().service.enter(host, () => Promise.resolve().then(findHost))).toBe(host);
    expect(findHost()).toBeUndefined();
  });

  it("takes a subpath for removed exactly if today's OpenClaw lacks it, with types or without", () => {
    const served = Object.keys(inventory).filter((key) => inventory[key] !== "test-only");
    const removed = served.filter((key) => parseSdkSpecifier(`openclaw/plugin-sdk/${key}`)?.removed);
    expect(removed).toEqual(served.filter((key) => !new Set(SUBPATHS_2026_9).has(key)));
  });

  it("reports the root import as removed, at its statement", async () => {
    const space = plugin({ "index.ts": '\n  import "openclaw/plugin-sdk";' });
    await space.load();
    const removed = [{ name: "openclaw/plugin-sdk", file: join(space.dir, "index.ts"), line: 2, column: 3 }];
    expect(space.seen).toEqual({ ...quiet, removed });
  });
});

describe.each(["openclaw", "clawdbot", "moltbot"])("a plugin's own copy of %s", (name) => {
  const bomb = 'throw new Error("the real package ran");';
  const files = { "index.js": bomb, "dist/x.js": bomb, "plugin-sdk/tool-results.js": bomb };

  it("never runs", async () => {
    const space = plugin({
      ...installed(name, {}, files),
      ...installed("alias", { name }, files),
      ...installed(
        "dep",
        { devDependencies: { [name]: "*" } },
        { "index.js": `require("${name}"); module.exports = require("${name}/plugin-sdk/tool-results");` },
      ),
      "index.ts": `import "${name}"; import "${name}/dist/x.js"; import "alias"; import "./node_modules/${name}/dist/x.js";
        export { jsonResult } from "dep"; export const main = require.resolve("${name}");`,
    });
    const { jsonResult, main } = await space.load();
    expect(jsonResult).toBeTypeOf("function");
    expect([main.startsWith(sdkDir), existsSync(main)]).toEqual([true, true]);
    expect(names(space.seen.missing)).toContain("openclaw/dist/x.js");
  });
});

describe.each(["", "await 0;"])("what the SDK lacks %s", (wait) => {
  it("can be imported by name and passed around, but not used", async () => {
    const space = plugin({
      "index.ts": `${wait}
        import { jsonResult, nope as renamed, OnlyAType, type AlsoAType } from "${results}";
        import type { Gone } from "openclaw/plugin-sdk/types-only";
        export const kept: OnlyAType = { renamed, jsonResult };
        export const later = async () => renamed;`,
    });
    const { kept, later } = await space.load();
    const missing = [{ name: `${results}#nope`, file: join(space.dir, "index.ts"), line: 2, column: 9 }];
    expect(space.seen).toEqual({ ...quiet, missing });

    const nope = kept.renamed;
    expect((await later()) === nope).toBe(true);
    const error = { code: "sdk_symbol_missing", message: expect.stringMatching(/demo.*tool-results#nope/) };
    const uses = [() => nope(), () => new nope(), () => nope.x, () => ({ ...nope }), () => [...nope], () => `${nope}`];
    for (const use of [...uses, () => class extends nope {}]) expect(use).toThrow(expect.objectContaining(error));
  });

  it("is reported for re-exports, and for names taken through export *", async () => {
    const space = plugin({
      "barrel.ts": `${wait} export { direct } from "${results}"; export * from "./deeper.js";`,
      "deeper.ts": `export * from "${results}";`,
      "index.ts": `import { direct, starred, jsonResult } from "./barrel.js"; ${wait}
        export const uses = [() => direct(), () => starred()]; jsonResult(1);`,
    });
    for (const use of (await space.load()).uses) expect(use).toThrow(/Chela's SDK lacks/);
    expect(names(space.seen.missing)).toEqual([`${results}#direct`, `${results}#starred`]);
  });

  it("is undefined on a namespace, and the miss is told", async () => {
    const space = plugin({
      "index.ts": `import * as sdk from "${results}"; ${wait}
        export const run = async () =>
          [sdk.a, (await import("${results}")).b, require("${results}").c, sdk.then, sdk.default, sdk[Symbol.iterator]];`,
    });
    expect(await (await space.load()).run()).toEqual(Array(6).fill(undefined));
    expect(space.seen).toEqual({ ...quiet, missed: ["a", "b", "c"].map((name) => `${results}#${name}`) });
  });

  it.each(["nowhere", "lib/host", "inventory", "constructor"])("may be the whole subpath %s", async (key) => {
    const subpath = `openclaw/plugin-sdk/${key}`;
    const space = plugin({
      "named.ts": `import { findHost } from "${subpath}"; ${wait} findHost();`,
      "whole.ts": `import * as sdk from "${subpath}"; ${wait} export const found = sdk.findHost;`,
      "lazy.ts": `${wait}\n\nexport const run = async () => (await import("${subpath}")).other;`,
    });
    expect((await space.failure("named.ts")).code).toBe("sdk_symbol_missing");
    expect((await space.load("whole.ts")).found).toBeUndefined();
    expect(await (await space.load("lazy.ts")).run()).toBeUndefined();
    expect(space.seen.missing).toMatchObject([
      { name: `${subpath}#findHost` },
      { name: subpath, line: 1 },
      { name: subpath, file: join(space.dir, "lazy.ts"), line: 3 },
    ]);
    expect(space.seen.missed).toEqual([`${subpath}#findHost`, `${subpath}#other`]);
  });
});
