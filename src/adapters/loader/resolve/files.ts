/** Finds the file that a path or a package name means, by Node's rules and by TypeScript's. */
import { realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join, sep } from "node:path";
import { type Condition, mapExport } from "./package-map.js";
import type { Package, Packages } from "./packages.js";

const extensions = [".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".tsx", ".jsx", ".json", ".node"];

/** TypeScript has a file imported by the name that it will have once compiled. */
const sourceExtensions: Partial<Record<string, ReadonlyArray<string>>> = {
  ".js": [".ts", ".tsx"],
  ".jsx": [".tsx"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
};

const stat = (path: string) => {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
};

const asFile = (path: string): string | undefined => {
  const extension = extname(path);
  const stem = path.slice(0, path.length - extension.length);
  const sources = (sourceExtensions[extension] ?? []).map((each) => stem + each);
  const file = [path, ...sources, ...extensions.map((each) => path + each)].find((each) => stat(each)?.isFile());
  return file && realpathSync.native(file);
};

const asDirectory = (packages: Packages, dir: string): string | undefined => {
  if (!stat(dir)?.isDirectory()) return undefined;
  const main = packages.at(dir)?.main;
  return (main && (asFile(join(dir, main)) ?? asFile(join(dir, main, "index")))) || asFile(join(dir, "index"));
};

/** The real path of the file that an absolute `path` means. */
export const findFile = (packages: Packages, path: string): string | undefined =>
  (path.endsWith(sep) ? undefined : asFile(path)) ?? asDirectory(packages, path);

/** The `node_modules` folders that are searched from `dir`, nearest first. */
export const searchPaths = (dir: string): Array<string> => [
  ...(basename(dir) === "node_modules" ? [] : [join(dir, "node_modules")]),
  ...(dirname(dir) === dir ? [] : searchPaths(dirname(dir))),
];

/** A package that offers only the other condition is still served: the loader can run either format. */
const exported = ({ dir, exports }: Package, subpath: string, condition: Condition) => {
  const target =
    mapExport(exports, subpath, condition) ??
    mapExport(exports, subpath, condition === "import" ? "require" : "import");
  return target?.startsWith("./") ? asFile(join(dir, target)) : undefined;
};

/** Either the real path, or the package that was found and has no such file, or neither. */
interface PackageSearch {
  readonly file?: string | undefined;
  readonly foundIn?: string;
}

export const findInPackage = (
  packages: Packages,
  specifier: string,
  fromDir: string,
  condition: Condition,
): PackageSearch => {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  const subpath = `.${specifier.slice(name.length)}`;

  const self = packages.ownerOf(fromDir);
  if (self?.name === name && self.exports) return { file: exported(self, subpath, condition), foundIn: self.dir };

  for (const modules of searchPaths(fromDir)) {
    const dir = join(modules, name);
    const found = packages.at(dir);
    const file = found?.exports ? exported(found, subpath, condition) : findFile(packages, join(modules, specifier));
    if (file || found) return { file, foundIn: dir };
  }
  return {};
};
