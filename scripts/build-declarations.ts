import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";

const SPECIFIER = /(?:\bfrom |\bimport[ (])"([^"]+)"/g;

/** Keeps the declaration files that `entries` reach, and throws if one of those imports a package in `absent`. */
export const pruneDeclarations = (dist: string, entries: readonly string[], absent: readonly string[]): void => {
  const reached = new Set(entries);
  for (const file of reached) {
    for (const [, specifier = ""] of readFileSync(file, "utf8").matchAll(SPECIFIER)) {
      if (absent.some((name) => `${specifier}/`.startsWith(`${name}/`))) {
        throw new Error(`The public types reach ${file}, which imports ${specifier}. Applications do not have it.`);
      }
      const target = join(dirname(file), specifier.replace(/\.js$/, ".d.ts"));
      // A comment or a message may read like an import.
      if (/^\..*\.js$/.test(specifier) && existsSync(target)) reached.add(target);
    }
  }
  for (const name of readdirSync(dist, { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".d.ts") && !reached.has(join(dist, name))) rmSync(join(dist, name));
  }
};
