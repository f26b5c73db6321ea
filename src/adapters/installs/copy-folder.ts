import { existsSync, lstatSync } from "node:fs";
import { chmod, copyFile, lstat, mkdir, readdir, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import * as Either from "effect/Either";
import { dependenciesOf } from "../../domain/installs/dependencies.js";
import { InstallError } from "../../domain/installs/errors.js";
import { isInside, realPath } from "../config/includes.js";
import { MAX_PACKAGE_BYTES } from "../discovery/plugin-package.js";
import { readJson5File } from "../json5/read.js";
import { safeMode, tally } from "./limits.js";

export const packageJsonIn = (dir: string): unknown =>
  Either.getOrUndefined(readJson5File(join(dir, "package.json"), { maxBytes: MAX_PACKAGE_BYTES }))?.value;

/**
 * The folders under `node_modules` that the plugin needs at run time. None, if any is missing or a link, as under pnpm:
 * npm then fetches them all.
 */
const ownDependencies = (root: string): ReadonlyArray<string> => {
  const find = (name: string, from: string): string | undefined => {
    if (!isInside(root, from)) return undefined;
    const dir = join(from, "node_modules", name);
    return existsSync(dir) ? dir : find(name, dirname(from));
  };
  const needed = new Set([root]);
  for (const dir of needed) {
    for (const { name, optional } of dependenciesOf(packageJsonIn(dir))) {
      const found = find(name, dir);
      if (found && realPath(found) === found && lstatSync(found).isDirectory()) needed.add(found);
      else if (!optional) return [];
    }
  }
  return [...needed].slice(1);
};

/** Copies a plugin's folder, without `.git` and its development dependencies. `root` has its links resolved. */
export const copyFolder = async (root: string, target: string): Promise<void> => {
  const count = tally();
  const dependencies = ownDependencies(root);
  const isWanted = (path: string, steps: ReadonlyArray<string>): boolean => {
    // The state folder may lie inside the plugin's.
    if (steps.at(-1) === ".git" || path === dirname(dirname(target))) return false;
    if (steps[0] !== "node_modules") return true;
    return steps.at(-1) !== ".bin" && dependencies.some((dir) => isInside(path, dir) || isInside(dir, path));
  };

  const copy = async (steps: ReadonlyArray<string>): Promise<void> => {
    const [from, to] = [join(root, ...steps), join(target, ...steps)];
    if (!isWanted(from, steps)) return;
    const stats = await lstat(from);
    const excess = count(steps, stats.isFile() ? stats.size : 0);
    if (excess) throw excess;
    if (stats.isDirectory()) {
      await mkdir(to, safeMode(stats.mode, true));
      for (const name of await readdir(from)) await copy([...steps, name]);
    } else if (stats.isFile()) {
      await copyFile(from, to);
      await chmod(to, safeMode(stats.mode, false));
    } else if (stats.isSymbolicLink()) {
      const real = realPath(from);
      if (!isInside(root, real)) {
        throw new InstallError({
          code: "plugin_path_unsafe",
          message: `${from} is a link to something outside the plugin's folder.`,
          fix: "Put the file itself there, or remove the link.",
        });
      }
      await symlink(relative(dirname(from), real) || ".", to);
    }
  };
  await copy([]);
};
