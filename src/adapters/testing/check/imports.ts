import { readFileSync } from "node:fs";
import { extname } from "node:path";
import * as Either from "effect/Either";
import { build, type OnResolveArgs } from "esbuild";
import type { Import } from "../../../domain/checks/portability.js";
import type { Location } from "../../../domain/diagnostics/diagnostic.js";
import { SCRIPT_EXTENSIONS } from "../../../domain/plugins/package-entries.js";
import { isPath, makeResolvers } from "../../loader/resolve/resolver.js";

export interface Reach {
  /** The plugin's own files that the entries lead to, and the entries themselves. */
  readonly files: ReadonlyArray<string>;
  /** The first import of each package or subpath. */
  readonly imports: ReadonlyArray<Import>;
}

const placeOf = (specifier: string, file: string): Location => {
  const isImport = (line: string): boolean =>
    [`"${specifier}"`, `'${specifier}'`].some((quoted) => line.includes(quoted)) &&
    !/^\s*(?:(?:im|ex)port type |\/\/|\*)/.test(line);
  const line = readFileSync(file, "utf8").split("\n").findIndex(isImport) + 1;
  return line > 0 ? { file, line } : { file };
};

/** Follows every import and `require` of a literal name, as the loader would resolve it. No code runs. */
export const reachOf = async (root: string, entries: ReadonlyArray<string>): Promise<Reach> => {
  const { resolve } = makeResolvers()(root);
  const files = new Set(entries);
  const importers = new Map<string, string>();
  const onResolve = ({ path, importer, kind }: OnResolveArgs) => {
    if (kind === "entry-point") return { path };
    const condition = kind.startsWith("require") ? "require" : "import";
    const target = Either.getOrUndefined(
      Either.try(() => resolve(path, { file: importer, origin: "plugin" }, condition)),
    );
    if (target?.kind === "source" && target.origin === "plugin" && target.id.startsWith(root)) {
      files.add(target.id);
      if ([...SCRIPT_EXTENSIONS, ".tsx", ".jsx"].includes(extname(target.id))) return { path: target.id };
    } else if (!isPath(path)) {
      // Files are read side by side, and the answer must not depend on which came first.
      importers.set(path, [importer, importers.get(path) ?? importer].sort()[0] as string);
    }
    return { external: true };
  };
  await build({
    entryPoints: [...entries],
    outdir: root,
    write: false,
    bundle: true,
    format: "esm",
    platform: "node",
    logLevel: "silent",
    tsconfigRaw: "{}",
    plugins: [{ name: "reach", setup: (bundler) => bundler.onResolve({ filter: /^/ }, onResolve) }],
    // A file that does not parse is for the load to report.
  }).catch(() => {});
  return {
    files: [...files].sort(),
    imports: [...importers].sort().map(([specifier, file]) => ({ specifier, location: placeOf(specifier, file) })),
  };
};
