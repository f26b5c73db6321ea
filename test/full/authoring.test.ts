import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { writeFiles } from "../support/scratch.js";
import { installInto, packedTarball } from "./package/install.js";
import { outputOf, run } from "./run.js";

const dir = realpathSync(mkdtempSync(join(tmpdir(), "chela-authoring-")));
const app = join(dir, "app");

beforeAll(async () => {
  mkdirSync(join(dir, "pack"));
  await installInto(app, await packedTarball(join(dir, "pack")));
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

it.each([
  ["tool", "Hello"],
  ["provider", "Example Chat"],
  ["feature", "so far"],
])("a new %s project installs, tests, builds and checks, wherever it is moved", async (type, word) => {
  const chela = join(app, "node_modules/.bin/chela");
  await outputOf([chela, "plugins", "init", type, "--type", type], { cwd: app });
  const cwd = join(dir, `my ${type}`);
  cpSync(join(app, type), cwd, { recursive: true });
  const text = (name: string) => readFileSync(join(cwd, name), "utf8");
  const manifest = text("openclaw.plugin.json");

  await outputOf(["npm", "install", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund"], { cwd });
  expect(existsSync(join(cwd, "node_modules/openclaw"))).toBe(false);
  const findings = async () =>
    JSON.parse(await outputOf(["npm", "run", "-s", "check", "--", "--json"], { cwd })).findings;
  expect(await findings()).toEqual([]);
  for (const script of ["test", "typecheck", "build", "validate"]) await outputOf(["npm", "run", script], { cwd });
  expect([existsSync(join(cwd, "dist/index.js")), text("openclaw.plugin.json")]).toEqual([true, manifest]);
  expect(await findings()).toEqual([]);

  // The tests are of the source, and can fail.
  writeFiles(cwd, { "src/index.ts": text("src/index.ts").replace(word, "other") });
  expect((await run(["npm", "test"], { cwd })).status).toBe(1);
});
