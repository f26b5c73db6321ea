import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "../support/scratch.js";
import { makeLoader } from "./support.js";

const files = { "index.ts": "export const n: number = 7;" };
const load = async (cacheDir, dir) => (await makeLoader(cacheDir).open(dir).load()).n;

describe("the disk cache", () => {
  it("keeps one private entry for one text, wherever the file is", async () => {
    const cacheDir = join(scratch(), "a/b");
    expect(await Promise.all([1, 2, 3].map(() => load(cacheDir, scratch(files))))).toEqual([7, 7, 7]);
    expect(readdirSync(cacheDir)).toHaveLength(1);
    if (process.platform !== "win32") expect(statSync(cacheDir).mode & 0o077).toBe(0);
  });

  it.each([
    ["empty", () => ""],
    ["cut short", (text) => text.slice(0, -20)],
    ["altered", (text) => text.replace("= 7", "= 8")],
  ])("replaces an entry that is %s", async (_, damage) => {
    const [cacheDir, dir] = [scratch(), scratch(files)];
    await load(cacheDir, dir);
    const entry = join(cacheDir, readdirSync(cacheDir)[0]);
    const good = readFileSync(entry, "utf8");
    writeFileSync(entry, damage(good));
    expect(await load(cacheDir, dir)).toBe(7);
    expect(readFileSync(entry, "utf8")).toBe(good);
  });

  it("loads and traces when it cannot be written", async () => {
    const cacheDir = join(scratch({ file: "" }), "file/cache");
    const space = makeLoader(cacheDir).open(scratch({ "index.ts": 'type T = 1;\n\nthrow new Error("no")' }));
    expect(space.trace(await space.failure()).location).toMatchObject({ line: 3, column: 7 });
  });

  it("does not disturb another loader's work when one closes", async () => {
    const [a, b] = [makeLoader(), makeLoader()];
    await a.open(scratch(files)).load();
    const loading = Promise.all([1, 2, 3].map(() => b.open(scratch(files)).load()));
    await a.close();
    expect((await loading).map(({ n }) => n)).toEqual([7, 7, 7]);
  });
});
