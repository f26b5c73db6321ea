import { posix } from "node:path";
import { expect, it } from "vitest";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { sourceFiles } from "./sources.js";

const importsOf = ({ name, text }) =>
  [...text.matchAll(/(?:^(?:import|export|\}) [^"\n]*from |^import |\bimport\()"([^"]+)"/gm)].map(([, specifier]) =>
    specifier.startsWith(".") ? posix.join(posix.dirname(name), specifier) : specifier,
  );

const EFFECT_DATA = /^effect\/(Data|Either|Encoding|Option|ParseResult|Schema)$/;
const ANY_EFFECT = /^(effect($|\/)|@effect\/)/;
const PLAIN_DOMAIN =
  /^domain\/(contract\/|messaging\/|(data|auth\/(profiles|names|config-edits)|chat\/matching|config\/(env-references|secret-ref)|gateway\/(lockouts|paths))\.[jt]s)/;
const INTERNAL = /^(domain|services|layers|adapters)\//;

/** The first rule whose folder matches says what a file there may import. */
const rules: [folder: RegExp, mayImport: (target: string) => boolean][] = [
  [PLAIN_DOMAIN, (target) => PLAIN_DOMAIN.test(target)],
  [/^domain\//, (target) => target.startsWith("domain/") || EFFECT_DATA.test(target)],
  [/^services\//, (target) => /^(domain\/|services\/|effect\/)/.test(target)],
  [/^layers\//, (target) => /^(domain\/|services\/|layers\/|effect\/|@effect\/platform\/)/.test(target)],
  [
    /^adapters\/plugin-sdk\//,
    (target) =>
      INTERNAL.test(target)
        ? target.startsWith("adapters/plugin-sdk/") || PLAIN_DOMAIN.test(target)
        : !ANY_EFFECT.test(target),
  ],
  [/^adapters\/bundled\//, (target) => /^(adapters\/bundled\/|openclaw\/plugin-sdk\/|node:)/.test(target)],
  // The page runs in a browser, and reaches the gateway through `chela/rpc` alone.
  [
    /^adapters\/ui\/page\//,
    (target) =>
      /^(adapters\/ui\/page\/|domain\/|chela\/rpc$|(lucide-)?preact($|\/)|markdown-it$)/.test(target) ||
      EFFECT_DATA.test(target),
  ],
  [/^adapters\/(presets|testing|bin)\//, (target) => target !== "effect"],
  [/^adapters\//, (target) => target !== "effect" && !target.startsWith("layers/")],
];

const breaches = (files) =>
  files.flatMap((file) => {
    const mayImport = rules.find(([folder]) => folder.test(file.name))?.[1] ?? (() => false);
    return importsOf(file)
      .filter((target) => !mayImport(target))
      .map((target) => `${file.name} imports ${target}`);
  });

it("each folder imports only what it may", () => expect(breaches(sourceFiles())).toEqual([]));

it("the check sees a breach in every form of import", () => {
  const text =
    'import a from "node:fs";\nimport {\n  b,\n} from "../layers/b.js";\nexport * from "effect/Effect";\nawait import("ajv");';
  expect(breaches([{ name: "domain/x.ts", text }])).toHaveLength(4);
});

it("the domain reads no clock, and the layers no process", () => {
  const using = (folder, pattern) =>
    sourceFiles()
      .filter(({ name, text }) => name.startsWith(folder) && pattern.test(text))
      .map(({ name }) => name);
  expect(
    using("domain/", /\b(Date\.now|new Date(?!\([^)])|setTimeout|performance\.|process\.\w|Math\.random)/),
  ).toEqual([]);
  expect(using("layers/", /\b(Date\.now|new Date\(\)|process\??\.\w|Buffer\??\.)/)).toEqual([]);
});

it("nothing uses Effect's own memos, which keep a caller's interruption for good", () => {
  const users = sourceFiles().filter(({ text }) => /\bEffect\.cached\w*\(/.test(text));
  expect(users.map(({ name }) => name)).toEqual([]);
});

it("no typed SDK file leans on a private subpath, whose types are not shipped", () => {
  const isPrivate = (name) => inventory[name.replace(/^adapters\/plugin-sdk\/|\.[jt]s$/g, "")] === "private";
  const leaning = sourceFiles().filter((file) => !isPrivate(file.name) && importsOf(file).some(isPrivate));
  expect(leaning.map(({ name }) => name)).toEqual([]);
});
