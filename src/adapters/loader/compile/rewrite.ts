/**
 * Turns esbuild's output into a `Program`. esbuild prints imports and exports in fixed forms, ahead of the file's own
 * code; they are moved into a prologue that goes through the `Bridge`. No other text changes its line or column.
 */
import { runInThisContext } from "node:vm";
import type { TransformOptions, TransformResult } from "esbuild";
import type * as Sucrase from "sucrase";
import { nativeRequire } from "../installation.js";
import { positionMapper } from "./positions.js";
import { type Program, type StaticImport, wrap } from "./program.js";

/** Stands for the file's own uses of `require`, so that every other is an import. It has the same length. */
const ownRequire = "$chela$";

/** The options that the forms below rest on. */
export const outputOptions = {
  sourcefile: "chela_module",
  sourcemap: "external",
  sourcesContent: false,
  legalComments: "none",
  platform: "neutral",
  define: { require: ownRequire, "import.meta": "__chela.meta" },
} satisfies TransformOptions;

const quoted = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const identifier = String.raw`[\w$\\{}]+`;

/** Matches lines in these `forms`. The first template literal, which could hold such a line, ends the search. */
const header = (...forms: ReadonlyArray<string>) =>
  new RegExp(`^(?:${forms.join("|")})$|^(?<rest>(?! *//)[^\`\\n]*\`[^]*)`, "gm");

const cjsHeader = header(
  String.raw`var (?<local>${identifier}) = (?:__toESM\d*\()?require\((?<from>${quoted})\)\)?;`,
  String.raw`__reExport\d*\(chela_module_exports, require\((?<star>${quoted})\), module\.exports\);`,
  String.raw`__export\d*\(chela_module_exports, (?<getters>\{\n[^]*?\n\})\);`,
  String.raw`module\.exports = __toCommonJS\d*\(chela_module_exports\);`,
);
const esmHeader = header(
  `import (?:(?<clause>[^;]*?) from )?(?<from>${quoted});`,
  String.raw`export \* from (?<star>${quoted});`,
);
const esmExports = /^export \{(?<list>[^;`]*)\};\n(?![\s\S])/m;
const importedMember = new RegExp(String.raw`\b(import_[\w$]*)(?:\.([\w$]+)|\[(${quoted})\])`, "g");

type Groups = Partial<Record<string, string>>;
type Found = Omit<StaticImport, "line" | "column"> & { readonly generatedLine: number };

const unquote = (literal: string): string =>
  literal.includes("\\") ? runInThisContext(literal) : literal.slice(1, -1);

const oneLine = (text: string) => text.replaceAll("\n", " ");

/** Blanks the header's statements, after showing each to `visit`, and restores `require`. */
const takeHeader = (code: string, pattern: RegExp, visit: (groups: Groups, line: number) => void): string => {
  let line = 1;
  let counted = 0;
  return code
    .replace(pattern, (statement, ...args) => {
      const groups: Groups = args.at(-1);
      if (groups.rest !== undefined) return statement;
      const offset: number = args.at(-3);
      line += code.slice(counted, offset).split("\n").length - 1;
      counted = offset;
      visit(groups, line);
      return statement.replace(/.+/g, "");
    })
    .replaceAll(ownRequire, "require");
};

const withPositions = (found: ReadonlyArray<Found>, mappings: string): Array<StaticImport> => {
  const original = positionMapper([mappings.split(";", found.at(-1)?.generatedLine ?? 0).join(";")]);
  return found.map(({ generatedLine, ...statement }) => ({
    ...statement,
    ...(original({ line: generatedLine, column: 1 }) ?? { line: 1, column: 1 }),
  }));
};

/** The members that the code reads from each of esbuild's `import_*` variables. */
const membersRead = (code: string): Map<string, Set<string>> => {
  const members = new Map<string, Set<string>>();
  for (const [, local = "", name, literal = ""] of code.matchAll(importedMember)) {
    members.set(local, (members.get(local) ?? new Set<string>()).add(name ?? unquote(literal)));
  }
  return members;
};

/** From esbuild's `cjs` format. `strict` is for a file that is strict even with no `import` or `export`. */
export const fromCommonJs = ({ code, map }: TransformResult, strict: boolean): Program => {
  const { mappings } = JSON.parse(map);
  const members = membersRead(code);
  const found: Array<Found> = [];
  let prologue = "";
  let esm = false;

  const text = takeHeader(code, cjsHeader, ({ local, from, star, getters }, generatedLine) => {
    if (local && from) {
      prologue += `var ${local} = __chela.link(${found.length});`;
      const form = local.startsWith("import_") ? "named" : "namespace";
      found.push({ specifier: unquote(from), form, names: [...(members.get(local) ?? [])], generatedLine });
    } else if (star) found.push({ specifier: unquote(star), form: "star", names: [], generatedLine });
    else if (getters) prologue += `__chela.export(${oneLine(getters)});`;
    else esm = true;
  });

  const body = esm || found.length > 0 ? "module" : "script";
  return {
    shape: { body, esm, imports: withPositions(found, mappings) },
    code: wrap(body, body === "script" && strict ? '"use strict";' : prologue, text),
    mappings: [`;${mappings}`],
  };
};

/** The `a` and `b as c` of an import or export list, as pairs. */
const pairs = (list: string): Array<readonly [string, string]> =>
  Array.from(
    list.matchAll(new RegExp(`(${quoted}|${identifier})(?: as (${quoted}|${identifier}))?`, "g")),
    ([, left = "", right = left]) => [left, right],
  );

const namesIn = (clause: string): Array<string> => [
  ...(/^[^{*]/.test(clause) ? ["default"] : []),
  ...pairs(/^[^{]*\{([\s\S]*)\}/.exec(clause)?.[1] ?? "").map(([name]) => (/^["']/.test(name) ? unquote(name) : name)),
];

/** sucrase writes a use of `import { "a-b" as x }` as `_0."a-b"`. */
const bracketed = (code: string, found: ReadonlyArray<Found>): string =>
  found.some(({ names }) => names.some((name) => !/^[\w$]+$/.test(name)))
    ? code.replace(new RegExp(String.raw`\b(_\d+)\.(${quoted})`, "g"), "$1[$2]")
    : code;

/** From esbuild's `esm` format, the only one that allows top-level `await`. sucrase rewrites the uses of imports. */
export const fromModule = ({ code, map }: TransformResult): Program => {
  const { mappings } = JSON.parse(map);
  const found: Array<Found> = [];
  const getters = pairs(esmExports.exec(code)?.groups?.list ?? "").map(([local, name]) => `${name}: () => ${local}`);
  let prologue = `__chela.export({${getters.join()}});`;

  const text = takeHeader(code.replace(esmExports, ""), esmHeader, ({ clause = "", from, star }, generatedLine) => {
    if (clause) prologue += `import ${oneLine(clause)} from "${found.length}";`;
    const form = star ? "star" : clause.includes("* as ") ? "namespace" : "named";
    const names = form === "named" ? namesIn(clause) : [];
    found.push({ specifier: unquote(from ?? star ?? ""), form, names, generatedLine });
  });

  const sucrase: typeof Sucrase = nativeRequire("sucrase");
  const result = sucrase.transform(`${prologue}\n${text}`, {
    transforms: ["imports"],
    disableESTransforms: true,
    filePath: outputOptions.sourcefile,
    sourceMapOptions: { compiledFilename: outputOptions.sourcefile },
  });
  const end = result.code.indexOf("\n");
  const linking = result.code.slice(0, end).replace(/require\('(\d+)'\)/g, "__chela.link($1)");
  return {
    shape: { body: "async", esm: true, imports: withPositions(found, mappings) },
    code: wrap("async", linking, bracketed(result.code.slice(end + 1), found)),
    mappings: [result.sourceMap?.mappings ?? "", `;${mappings}`],
  };
};
