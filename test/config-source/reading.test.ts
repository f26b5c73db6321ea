import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { environmentLayer, resolveStateDir } from "../../src/adapters/config/environment.js";
import { Environment } from "../../src/services/ports/environment.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { open, openFile } from "./source.js";

describe("choosing paths", () => {
  const env = { HOME: "/h", CHELA_CONFIG_PATH: "~/c.json5", OPENCLAW_CONFIG_PATH: "/o.json", CHELA_STATE_DIR: "~/s" };

  it("takes the option, then Chela's variable, then OpenClaw's, then the default", () => {
    expect(open({ config: "/x.json5", env }).file).toBe("/x.json5");
    expect(open({ env }).file).toBe("/h/c.json5");
    expect(open({ env: { ...env, CHELA_CONFIG_PATH: "" } }).file).toBe("/o.json");
    expect(open({ env: { HOME: "/h" } }).file).toBe("/h/.chela/chela.json5");
    expect(open({ config: {}, env }).file).toBeUndefined();
  });

  it("finds the state folder", () => {
    expect(resolveStateDir({ stateDir: "/x", env })).toBe("/x");
    expect(resolveStateDir({ env })).toBe("/h/s");
    expect(resolveStateDir({ env: { HOME: "/h" } })).toBe("/h/.chela");
  });

  it("resolves paths from the config's folder, or the working directory", () => {
    const environment = (options: object) => Effect.runSync(Effect.provide(Environment, environmentLayer(options)));
    const { configDir, resolvePath } = environment({ env });
    expect(configDir).toBe("/h");
    expect(["~", "~/a", "~a", "../a"].map((path) => resolvePath("/b/c", path))).toEqual([
      "/h",
      "/h/a",
      "/b/c/~a",
      "/b/a",
    ]);
    expect(environment({ config: {}, env }).configDir).toBe(process.cwd());
  });
});

describe("a config file", () => {
  it("may be absent only when it is the default", () => {
    const HOME = scratch();
    expect(open({ env: { HOME } }).read().value).toEqual({});
    expect(open({ config: join(HOME, "x") }).readError().code).toBe("config_unreadable");
    expect(open({ env: { HOME, CHELA_CONFIG_PATH: "~/x" } }).readError().message).toContain("CHELA_CONFIG_PATH");
  });

  it("is not taken for absent when the default is a broken link", () => {
    const HOME = scratch({ ".chela/other": "" });
    symlinkSync("gone", join(HOME, ".chela/chela.json5"));
    expect(open({ env: { HOME } }).readError().message).toContain("link to a missing file");
  });

  it.each(["", "\uFEFF\r\n", "// later\n/* on */"])("is empty when it holds %j", (text) => {
    expect(openFile(text).read().value).toEqual({});
  });

  it.each([
    ["{\n  a: 1,", "config_syntax", 2, 8],
    ["/* open", "config_syntax", 1, 8],
    ["\n[1]", "config_invalid", 2, 1],
  ])("fails on %j with the position first in the message", (text, code, line, column) => {
    const { file, readError } = openFile(text);
    expect(readError()).toMatchObject({ code, location: { file, line, column } });
    expect(readError().message.split(" ")[0]).toBe(`${file}:${line}:${column}:`);
  });
});

describe("variables", () => {
  const env = { A: "va", B: "${A}", EMPTY: "", ODD: "$&" };

  it.each([
    ["x${A}y${A}", "xvayva"],
    ["$${A}", "${A}"],
    ["$$${A}", "$${A}"],
    ["${B}", "${A}"],
    ["${ODD}", "$&"],
    ["${a} $${a} $A ${A:-d} $$", "${a} $${a} $A ${A:-d} $$"],
  ])("reads %s as %s", (written, value) => {
    expect(openFile({ "${A}": [written] }, { env }).read()).toMatchObject({
      value: { "${A}": [value] },
      unresolved: [],
    });
  });

  it("leaves unset and empty ones standing, and lists them", () => {
    expect(openFile({ a: ["${NO}/${EMPTY}"] }, { env }).read()).toMatchObject({
      value: { a: ["${NO}/${EMPTY}"] },
      unresolved: [
        { path: ["a", 0], variable: "NO" },
        { path: ["a", 0], variable: "EMPTY" },
      ],
    });
  });
});

describe("a config object", () => {
  it("is filled in and shares nothing with the caller or another read", () => {
    const config = { a: { list: ["${A}"] } };
    const source = open({ config, env: { A: "va" } });
    (source.read().value as any).a.list.push("from a plugin");
    expect(config).toEqual({ a: { list: ["${A}"] } });
    config.a.list.push("from the caller");
    expect(source.read().value).toEqual({ a: { list: ["va"] } });
    expect(source.read().locate(["a"])).toBeUndefined();
  });

  it("is refused when it is no object, has a cycle or has an include", () => {
    const cycle: any = {};
    cycle.self = cycle;
    for (const config of [null, [], cycle, { tools: { $include: "policy.json5" } }]) {
      expect(open({ config }).readError().code).toBe("config_invalid");
    }
  });
});

describe("includes", () => {
  const others = {
    "a.json5": "{ list: [1], o: { x: '${A}' }, n: 1 }",
    "sub/b.json5": "{\n list: [2],\n o: { $include: '../y.json5' },\n n: null }",
    "y.json5": "\n\n{ y: 2 }",
    "list.json5": "[1]",
    "loop.json5": "{ $include: 'chela.json5' }",
    "broken.json5": "{\n a b }",
  };

  it("merge in order, then their siblings, and remember where each value is", () => {
    const { dir, read } = openFile(
      "{ top: { $include: ['a.json5', 'sub/b.json5'], list: [3] }, one: { $include: 'list.json5' } }",
      { others, env: { A: "va" } },
    );
    const { value, locate } = read();
    expect(value).toEqual({ top: { list: [1, 2, 3], o: { x: "va", y: 2 }, n: null }, one: [1] });
    expect(locate(["top", "list", 0])).toEqual({ file: join(dir, "a.json5"), line: 1, column: 10 });
    expect(locate(["top", "list", 1])).toEqual({ file: join(dir, "sub/b.json5"), line: 2, column: 9 });
    expect(locate(["top", "list", 2]).file).toBe(join(dir, "chela.json5"));
    expect(locate(["top", "o", "y", "absent"])).toEqual({ file: join(dir, "y.json5"), line: 3, column: 3 });
  });

  it.each([
    [{ $include: "absent.json5" }, "config_unreadable", /chela.json5:2:3: .*absent.json5 does not exist/],
    [{ $include: "broken.json5" }, "config_syntax", /broken.json5:2:4: /],
    [{ $include: "loop.json5" }, "config_invalid", /loop.json5:1:3: .*cycle/],
    [{ $include: ["a.json5", 1] }, "config_invalid", /:4:5: .*takes a path/],
    [{ $include: "a\0" }, "config_invalid", /NUL/],
    [{ $include: "list.json5" }, "config_invalid", /not an object/],
    [{ a: { $include: "list.json5", b: 1 } }, "config_invalid", /other keys beside it/],
  ])("refuse %j", (config, code, message) => {
    expect(openFile(config, { others }).readError()).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it("nest ten deep and no more", () => {
    const chain = Array.from({ length: 11 }, (_, n) => [`${n}`, n === 10 ? { end: true } : { $include: `${n + 1}` }]);
    const others = Object.fromEntries(chain);
    expect(openFile({ $include: "1" }, { others }).read().value).toEqual({ end: true });
    expect(openFile({ $include: "0" }, { others }).readError().message).toContain("more than 10 deep");
  });

  it("hold 2 MB at most", () => {
    const others = { big: `{}${" ".repeat(2 * 1024 * 1024)}` };
    expect(openFile({ $include: "big" }, { others }).readError().message).toContain("limit is 2097152");
  });

  it("stay in the config's folder, links too, unless another is allowed", () => {
    const dir = scratch({ "conf-other/x.json5": { x: 1 }, "conf/main": "" });
    symlinkSync("../conf-other/x.json5", join(dir, "conf/link"));
    const config = join(dir, "conf/main");
    for (const $include of ["../conf-other/x.json5", join(dir, "conf-other/x.json5"), "link"]) {
      writeFiles(dir, { "conf/main": { $include } });
      expect(open({ config }).readError().message).toContain("outside the config's folder");
      expect(open({ config, env: { OPENCLAW_INCLUDE_ROOTS: join(dir, "conf-other") } }).read().value).toEqual({ x: 1 });
    }
  });
});

it.each([
  ["files", {}],
  ["characters", { a: "x".repeat(2_000_000) }],
])("refuses includes that multiply past the limit of %s", (_, last) => {
  const level = (next: number) => ({ $include: Array(10).fill(`${next}`) });
  const others = { ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((at) => [at, level(at + 1)])), 9: last };
  const error = openFile(level(1), { others }).readError();
  expect(error).toMatchObject({ code: "config_invalid", message: expect.stringContaining("The includes come to") });
});
