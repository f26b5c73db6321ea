import { execFile } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, it } from "vitest";
import { scratch } from "../support/scratch.js";

/** A user who has run the CLI once. */
const afterFirstRun = async () => {
  const home = scratch();
  const folder = join(home, `chela-code-cache-${process.getuid()}`);
  const run = (more = {}) =>
    promisify(execFile)(process.execPath, [inject("cli"), "--version"], { env: { HOME: home, TMPDIR: home, ...more } });
  const first = await run();
  const files = readdirSync(folder).map((name) => join(folder, name));
  const inodes = () => files.map((file) => statSync(file).ino);
  return { folder, files, inodes, run, first };
};

it("keeps bytecode for its user alone, and a second run takes it as it is", async () => {
  const { folder, files, inodes, run, first } = await afterFirstRun();
  const before = inodes();
  expect(files).not.toEqual([]);
  expect(statSync(folder).mode & 0o077).toBe(0);
  expect(await run()).toEqual(first);
  expect(inodes()).toEqual(before);
});

it("replaces a damaged entry", async () => {
  const { files, run, first } = await afterFirstRun();
  const damaged = files.map((file) => readFileSync(file).fill(7, 200));
  for (const [index, file] of files.entries()) writeFileSync(file, damaged[index]);
  expect(await run()).toEqual(first);
  expect(files.filter((file, index) => readFileSync(file).equals(damaged[index]))).toEqual([]);
});

it("leaves alone a folder that others may write to, and runs with no folder at all", async () => {
  const { folder, files, run, first } = await afterFirstRun();
  chmodSync(folder, 0o777);
  for (const file of files) writeFileSync(file, "planted");
  expect(await run()).toEqual(first);
  expect(new Set(files.map((file) => readFileSync(file, "utf8")))).toEqual(new Set(["planted"]));
  expect(await run({ TMPDIR: files[0] })).toEqual(first);
});

it("prefers the folder that systemd names", async () => {
  const { run } = await afterFirstRun();
  const named = scratch();
  await run({ CACHE_DIRECTORY: named });
  expect(readdirSync(join(named, `chela-code-cache-${process.getuid()}`))).not.toEqual([]);
});

it("drops entries that are a month old, when it has new ones to keep", async () => {
  const { folder, files, run } = await afterFirstRun();
  const stale = join(folder, "of-an-earlier-release");
  renameSync(files[0], stale);
  utimesSync(stale, 0, 0);
  await run();
  expect(readdirSync(folder).map((name) => join(folder, name))).toEqual(files);
});
