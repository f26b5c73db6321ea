/** What the manual tells a new user to do, done with the packed package. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { writeFiles } from "../support/scratch.js";
import { requireSandbox } from "./corpus/sandbox.js";
import { commandLines, unknownWord, wholeProgram } from "./manual/commands.js";
import { configFaults } from "./manual/configs.js";
import { examplesIn, pages } from "./manual/pages.js";
import { patternOf, printedBy, shownBy } from "./manual/running.js";
import { typeFaults } from "./manual/types.js";
import { installInto, packedTarball } from "./package/install.js";
import { outputOf, run } from "./run.js";

const dir = realpathSync(mkdtempSync(join(tmpdir(), "chela-manual-")));
const app = join(dir, "app");

beforeAll(async () => {
  mkdirSync(join(dir, "pack"));
  await installInto(app, await packedTarball(join(dir, "pack")));
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

describe("the manual", () => {
  describe("prints what it shows", () => {
    const shown = examplesIn("sh", "js", "ts").filter((example) => shownBy(example).length > 0);
    beforeAll(async () => void (await requireSandbox()));

    it.each(shown)("at $at", async (example) => expect(await printedBy(example, app)).toMatch(patternOf(example)));

    it("in the README and in each main guide", () => {
      const guides = ["embedding", "authoring", "plugins-check", "gateway", "cli", "mcp-serve"];
      expect(shown.map(({ at }) => at.split(":")[0])).toEqual(
        expect.arrayContaining(["README.md", ...guides.map((name) => `docs/${name}.md`)]),
      );
    });
  });

  it("has code that fits the package's types", async () => {
    const wrong = ['import { nope } from "openclaw/plugin-sdk/core";', "host.tools.nope();", "api.registerNope();"];
    const planted = wrong.map((code, index) => ({ at: `planted:${index}`, language: "js", code }));
    expect(await typeFaults([...examplesIn("js", "ts"), ...planted], app)).toEqual(
      wrong.map((_, index) => expect.stringMatching(`^planted-${index}`)),
    );
  });

  it("has configs that a host takes whole", async () => {
    for (const { at, code } of examplesIn("json5")) expect.soft(await configFaults(code).catch(String), at).toEqual([]);
    expect(await configFaults("{ gateway: { prot: 1 } }")).toEqual(["Chela does not act on gateway.prot."]);
  });

  it("names real commands and flags", async () => {
    const program = await wholeProgram();
    const lines = commandLines(program);
    for (const { at, words } of lines)
      expect.soft(unknownWord(program, words), `${at}: ${words.join(" ")}`).toBeUndefined();
    expect(lines.length).toBeGreaterThan(200);
    expect(unknownWord(program, ["plugins", "lsit"])).toBe("lsit");
    expect(unknownWord(program, ["tools", "invoke", "echo", "--agent", "a", "--jsno"])).toBe("--jsno");
  });

  it("lists every page in its index", () => {
    const { text } = pages.find(({ path }) => path === "docs/README.md");
    const names = pages.map(({ path }) => path.replace("docs/", "")).filter((name) => name !== "README.md");
    expect(names.filter((name) => !text.includes(`](${name}) |`))).toEqual([]);
  });
});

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
