/** A plugin's project with the packed package in it, under the runners that its author would use. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { writeFiles } from "../support/scratch.js";
import { packedTarball, root } from "./package/install.js";
import { outputOf, run } from "./run.js";
import { need, runtimes } from "./runtimes/find.js";

const [node20, node24] = runtimes;
const fixture = join(import.meta.dirname, "runners/project");
const base = realpathSync(mkdtempSync(join(tmpdir(), "chela-runners-")));
const app = join(base, "my plugin");
/** It has a vitest of its own, and finds Chela in the folder above. */
const newest = join(app, "newest");

const install = (dir: string, ...specs: string[]) => {
  cpSync(fixture, dir, { recursive: true });
  writeFiles(dir, { "package.json": { name: "notes", type: "module", openclaw: { extensions: ["./index.ts"] } } });
  return outputOf(["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...specs], { cwd: dir });
};

const installPacked = async () => {
  const tools = ["vitest@3.2", "@vitest/coverage-v8@3.2", "tsx@4", "c8@10", "@types/node@20"];
  await install(app, await packedTarball(join(base, "source")), ...tools);
};

beforeAll(async () => {
  await Promise.all([installPacked(), install(newest, "--force", "vitest@5", "@vitest/coverage-v8@5", "vite")]);
  // As under pnpm, only Chela can see its typebox.
  mkdirSync(join(app, "node_modules/chela/node_modules"), { recursive: true });
  renameSync(join(app, "node_modules/typebox"), join(app, "node_modules/chela/node_modules/typebox"));
  for (const dir of [app, newest]) {
    writeFiles(dir, {
      "node_modules/openclaw/package.json": { name: "openclaw", exports: { "./*": "./index.js" } },
      "node_modules/openclaw/index.js": "throw new Error('The installed OpenClaw was run.');",
      "own/index.mjs": "export { own } from 'typebox';",
      "own/node_modules/typebox/package.json": { name: "typebox", exports: "./index.js" },
      "own/node_modules/typebox/index.js": "exports.own = true;",
    });
  }
});
afterAll(() => rmSync(base, { recursive: true, force: true }));

const FILES = ["index.ts", "src/words.ts", "src/awaited.ts", "src/script.cjs"];

/** The places of the fixture's lines that end in one of these comments. */
const marked = (...marks: string[]) =>
  FILES.flatMap((file) =>
    readFileSync(join(fixture, file), "utf8")
      .split("\n")
      .flatMap((text, index) => (marks.some((mark) => text.endsWith(`// ${mark}`)) ? [`${file}:${index + 1}`] : [])),
  );

const BRANCHES = ["when negative", "when zero"];

/** Of the marked lines, just those that ran are covered, and the report names no file but the author's. */
const expectCoverage = (dir: string, ...taken: string[]) => {
  const report = readFileSync(join(dir, "coverage/lcov.info"), "utf8");
  rmSync(join(dir, "coverage/lcov.info"));
  const counts = report.split("SF:").flatMap((record) =>
    Array.from(record.matchAll(/^DA:(\d+),(\d+)/gm), ([, line, count]) => ({
      place: `${record.split("\n", 1)[0]}:${line}`,
      ran: count !== "0",
    })),
  );
  const where = (ran: boolean) =>
    marked("covered", "throws", "uncovered", ...BRANCHES).filter((place) =>
      counts.some((each) => each.place === place && each.ran === ran),
    );
  expect(where(true)).toEqual(marked("covered", "throws", ...taken));
  expect(where(false)).toEqual(marked("uncovered", ...BRANCHES.filter((branch) => !taken.includes(branch))));
  expect(report).not.toContain(".chela.");
};

const [THROWN_AT] = marked("throws");

/** The stack that the host logged for each throw starts at the author's line. */
const expectLoggedStacks = (output: string, count: number) =>
  expect(output.match(/(?<=at (?:\w+\.)?fail \([^)]*)src\/words[^:]*:\d+/g)).toEqual(Array(count).fill(THROWN_AT));

const env = { PATH: process.env.PATH, NO_COLOR: "1" };

describe.each([
  ["vitest 3.2", app, node20],
  ["vitest 5", newest, node24],
])("under %s", (_name, cwd, node) => {
  beforeEach(({ skip }) => need(node, skip));
  const command = (...args: string[]) => [
    node.program,
    "node_modules/vitest/vitest.mjs",
    "run",
    "--dir=vitest",
    ...args,
  ];
  const passing = (...args: string[]) => outputOf(command(...args), { cwd, env });

  it("covers a folder's files, and resolves the SDK", async () => {
    expectLoggedStacks(await passing("folder", "imports", "--coverage", "--pool=forks"), 1);
    expectCoverage(cwd, "when zero");
  });

  it("adds up the coverage of files that were both imported and loaded", async () => {
    expectLoggedStacks(await passing("both", "--coverage", "--pool=threads"), 2);
    expectCoverage(cwd, ...BRANCHES);
  });

  it("shows the author's line for an error that the host never saw", async () => {
    expect((await run(command("escaping"), { cwd, env })).stderr).toContain(`fail ${THROWN_AT}:`);
  });
});

it("passes the examples of the testing guide, as one file beside their plugin", async () => {
  const guide = join(app, "guide");
  const page = readFileSync(join(root, "docs/testing.md"), "utf8");
  const examples = Array.from(page.matchAll(/^```ts\n([\s\S]*?)^```/gm), ([, code]) => code);
  cpSync(join(app, "node_modules/chela/examples/notes"), guide, { recursive: true });
  writeFiles(guide, { "notes.test.ts": examples.join("\n"), "vitest.config.mjs": "export default {};" });
  const vitest = [process.execPath, join(app, "node_modules/vitest/vitest.mjs"), "run", "--reporter=json"];
  const { numPassedTests } = JSON.parse(await outputOf(vitest, { cwd: guide, env }));
  expect(numPassedTests).toBeGreaterThan(examples.length);
});

describe.each([
  [node20.name, node20, ["--import=tsx"]],
  [node24.name, node24, []],
])("under node:test on %s", (_name, node, typescript) => {
  beforeEach(({ skip }) => need(node, skip));
  const command = (flags: string[], ...specs: string[]) => [
    ...[node.program, ...typescript, "--import=chela/testing/register", "--test", ...flags],
    ...specs.map((name) => `node/${name}.spec.mjs`),
  ];

  it("covers a folder's files in Node's own report, and resolves the SDK", async () => {
    mkdirSync(join(app, "coverage"), { recursive: true });
    const flags = [
      ...["--enable-source-maps", "--experimental-test-coverage"],
      ...["--test-reporter=spec", "--test-reporter-destination=stdout"],
      ...["--test-reporter=lcov", "--test-reporter-destination=coverage/lcov.info"],
    ];
    expectLoggedStacks(await outputOf(command(flags, "folder", "imports"), { cwd: app, env }), 1);
    expectCoverage(app, "when zero");
  });

  it("adds up in c8 the coverage of files that were both imported and loaded", async () => {
    const c8 = [node.program, "node_modules/c8/bin/c8.js", "--reporter=lcovonly"];
    await outputOf([...c8, ...command([], "entry", "folder")], { cwd: app, env });
    expectCoverage(app, ...BRANCHES);
  });

  it("shows the author's line for an error that the host never saw", async () => {
    const { stdout } = await run(command(["--enable-source-maps"], "escaping"), { cwd: app, env });
    expect(stdout).toContain(`${THROWN_AT}:`);
  });
});

it.each([
  ["Node", { module: "nodenext" }],
  ["a bundler", { module: "preserve", moduleResolution: "bundler" }],
])(
  "type-checks a plugin, its tests and its vitest config with the documented tsconfig, as %s resolves",
  async (_name, resolution) => {
    const page = readFileSync(join(root, "docs/test-runners.md"), "utf8");
    const { compilerOptions } = JSON.parse(/```json\n([\s\S]*?)```/.exec(page)[1]);
    const paths = {
      ...compilerOptions.paths,
      typebox: ["./node_modules/chela/node_modules/typebox/build/index.d.mts"],
    };
    writeFiles(app, {
      "tsconfig.json": {
        files: ["types/kit.ts", "vite.config.ts"],
        compilerOptions: { ...compilerOptions, ...resolution, paths, allowImportingTsExtensions: true },
      },
    });
    const tsc = [process.execPath, join(root, "node_modules/typescript/bin/tsc"), "--noEmit"];
    expect(await run(tsc, { cwd: app })).toMatchObject({ status: 0, stdout: "" });
  },
);
