import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import * as sdk from "../../src/adapters/plugin-sdk/migration.js";
import * as files from "../../src/adapters/plugin-sdk/migration-runtime.js";
import { scratch } from "../support/scratch.js";

const item = (more = {}) => sdk.createMigrationItem({ id: "i", kind: "file", action: "copy", ...more });
const read = (...path) => readFileSync(join(...path), "utf8");

it.each([
  [{ a: { x: 1 } }, { y: 1 }, false],
  [{ a: { x: 1 } }, { x: 1 }, true],
  [{ a: 1 }, { x: 1 }, false],
  [{ a: null }, 2, true],
  [{}, 1, false],
])("tells whether %j clashes with the patch %j", (config, value, clashes) => {
  expect(sdk.hasMigrationConfigPatchConflict(config, ["a"], value)).toBe(clashes);
});

it("merges objects, replaces lists, and reaches no prototype", () => {
  const config = { a: { b: { x: 1, list: [1] } } };
  sdk.writeMigrationConfigPath(config, ["a", "b"], JSON.parse('{"list":[2],"y":{"__proto__":{"z":1}}}'));
  expect(JSON.stringify(config)).toBe('{"a":{"b":{"x":1,"list":[2],"y":{}}}}');
  expect(() => sdk.writeMigrationConfigPath({}, ["__proto__", "z"], 1)).toThrow("unsafe config patch path");
});

it("redacts secrets by key, by path and by shape, and keeps references", () => {
  const token = { source: "env", provider: "default", id: "A" };
  const details = {
    apiKey: "k",
    token,
    maxTokens: 5,
    note: "sk-abcdefghijklmnopqr",
    path: ["a", "password"],
    value: "p",
  };
  expect(sdk.redactMigrationItem(item({ details })).details).toEqual({
    ...details,
    apiKey: "[redacted]",
    note: "***",
    value: "[redacted]",
  });
});

it("overwrites a file only when told to, and keeps the old one", async () => {
  const dir = scratch({ new: "new", old: "old" });
  const copy = item({ source: join(dir, "new"), target: join(dir, "old") });
  expect(await files.copyMigrationFileItem(copy, dir)).toMatchObject({ status: "conflict", reason: "target exists" });
  const done = await files.copyMigrationFileItem(copy, dir, { overwrite: true });
  expect([done.status, read(dir, "old"), read(done.details?.backupPath)]).toEqual(["migrated", "new", "old"]);
  const missing = item({ source: join(dir, "none"), target: join(dir, "other") });
  expect(await files.copyMigrationFileItem(missing, dir)).toMatchObject({
    status: "error",
    reason: expect.stringContaining("ENOENT"),
  });
});

it("archives inside the report's folder, under a name that is free", async () => {
  const dir = scratch({ a: "a" });
  const kept = item({ source: join(dir, "a"), details: { archiveRelativePath: "../../x/y.md" } });
  const targets = [await files.archiveMigrationItem(kept, dir), await files.archiveMigrationItem(kept, dir)];
  expect(targets.map(({ target }) => target)).toEqual([join(dir, "archive/x/y.md"), join(dir, "archive/x/y-2.md")]);
});

it("copies memory into the workspace, and not through a link out of it", async () => {
  const dir = scratch({ a: "a", "work/keep": "", "outside/keep": "" });
  symlinkSync(join(dir, "outside"), join(dir, "work/link"));
  const copyTo = async (target) => {
    const memory = item({ source: join(dir, "a"), target: join(dir, target) });
    return (await files.copyMemoryMigrationFileItem(memory, dir, { workspaceDir: join(dir, "work") })).status;
  };
  expect([await copyTo("work/new/a"), await copyTo("work/link/new/a")]).toEqual(["migrated", "error"]);
});
