import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../../support/cli.js";
import { writeFiles } from "../../support/scratch.js";

const read = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

it("makes a tool plugin that works as it is, whatever its name", async () => {
  const { chela, home } = user();
  const name = 'Zoë\'s "`${x}`" \\ */ 工具';
  const made = await chela(["plugins", "init", "my-tool", "--name", name, "--directory", "a b/it's"]);
  expect(made.stdout).toContain("cd 'a b/it'\\''s'");
  const root = join(home, "a b/it's");
  expect(read(root, "openclaw.plugin.json")).toMatchObject({ id: "my-tool", name });
  expect(read(root, "package.json").devDependencies.chela).toBe(`file:vendor/${readdirSync(join(root, "vendor"))}`);

  expect((await chela(["plugins", "build", "--check", "--root", root])).code).toBe(0);
  const { json } = await chela(["--plugin", root, "tools", "invoke", "greet_my_tool", "{name: 'Ada'}", "--json"]);
  expect(json.result.details).toEqual({ text: "Hello, Ada!" });
});

it("makes a valid feature plugin, on the Chela that is named", async () => {
  const { chela, home } = user();
  writeFiles(home, { "chela.tgz": "" });
  await chela("plugins init 2nd_try --type feature --chela chela.tgz");
  expect(read(home, "2nd_try/package.json").devDependencies.chela).toBe("file:../chela.tgz");
  expect(read(home, "2nd_try/openclaw.plugin.json").name).toBe("2nd Try");
  expect(await chela("plugins validate --root 2nd_try")).toMatchObject({ code: 0, stderr: "" });
});

it("makes a provider plugin whose model is listed", async () => {
  const { chela, home } = user();
  await chela("plugins init 2-acme --type provider --chela github:someone/chela");
  expect(await chela("plugins validate --root 2-acme")).toMatchObject({ code: 0, stderr: "" });
  expect(read(home, "2-acme/openclaw.plugin.json").setup.providers[0].envVars).toEqual(["PROVIDER_2_ACME_API_KEY"]);
  expect((await chela("--plugin 2-acme models list --provider 2-acme --plain")).stdout).toBe("2-acme/example-chat\n");
});

it("overwrites only with --force, and then only its own files", async () => {
  const { chela, home } = user();
  writeFiles(home, { "p/package.json": { mine: 1 }, "p/src/notes.json": { mine: 2 } });
  expect((await chela("plugins init p")).stderr).toContain("[project_exists]");
  expect([read(home, "p/package.json"), readdirSync(join(home, "p"))]).toEqual([{ mine: 1 }, ["package.json", "src"]]);
  expect((await chela("plugins init p --force --chela github:someone/chela")).code).toBe(0);
  expect(read(home, "p/package.json").devDependencies.chela).toBe("github:someone/chela");
  expect(read(home, "p/src/notes.json")).toEqual({ mine: 2 });
});

it.each([["../up"], ['a"b'], ["größe"], ["constructor"], ["p", "--name", "a\nb"]])(
  "refuses %j, and makes nothing",
  async (...args) => {
    const { chela, home } = user();
    const { code, stderr } = await chela(["plugins", "init", ...args]);
    expect([code, stderr, readdirSync(home)]).toEqual([1, expect.stringContaining("[request_invalid]"), []]);
  },
);
