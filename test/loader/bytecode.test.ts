import { chmodSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { CodeCache } from "../../src/adapters/bin/code-cache.js";
import { scratch } from "../support/scratch.js";

/** A chunk that one run has cached. V8 tells sources apart by length alone, so `run` shows whose bytecode was used. */
const cached = () => {
  const home = scratch();
  vi.stubEnv("CACHE_DIRECTORY", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const file = join(scratch(), "main.js");
  const install = (source: string) => {
    const changedAt = () => statSync(file, { throwIfNoEntry: false })?.ctimeMs;
    // The file system's clock may be coarser than this test is long.
    for (const before = changedAt(); changedAt() === before; utimesSync(file, 1, 1)) writeFileSync(file, source);
  };
  const run = (cache: CodeCache, suffix = "a") =>
    cache.compile(file, (text) => `"${text}${suffix}"`).runInThisContext();
  install("old ");
  const first = new CodeCache();
  run(first);
  first.save();
  return { folder: join(home, readdirSync(home)[0]), install, run };
};

it("runs the new code after an upgrade that keeps a file's inode, length and time", () => {
  const { install, run } = cached();
  install("new ");
  expect(run(new CodeCache())).toBe("new a");
});

it("stops reading a folder that others can write to since the process began", () => {
  const { folder, run } = cached();
  const cache = new CodeCache();
  expect(run(cache, "b")).toBe("old a");
  chmodSync(folder, 0o777);
  expect(run(cache, "c")).toBe("old c");
});
