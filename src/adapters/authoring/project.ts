/** A plugin's folder, as its author keeps it. Nothing here runs its code. */
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import * as Data from "effect/Data";
import * as Either from "effect/Either";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { builtTwinsOf, type PackageBlock, sourceTwinsOf } from "../../domain/plugins/package-entries.js";
import { fromUser } from "../config/environment.js";
import { type PluginFolder, resolveEntryFiles, scriptNamed, trustedPath } from "../discovery/entry-files.js";
import { readPackage, readPluginPackage } from "../discovery/plugin-package.js";

export class AuthoringError extends Data.TaggedError("AuthoringError")<Problem> {}

export const orThrow = <A>(result: Either.Either<A, Problem>): A =>
  Either.getOrThrowWith(result, (problem) => new AuthoringError(problem));

/** Naming the manifest or `package.json` names their folder. */
export const openFolder = (path: string): PluginFolder => {
  const named = fromUser(path);
  try {
    const root = realpathSync.native(/\.json$/.test(named) && statSync(named).isFile() ? dirname(named) : named);
    return { root, names: readdirSync(root), origin: "config", prefersSource: true };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = code === "ENOENT" ? "does not exist" : code === "ENOTDIR" ? "is no folder" : `cannot be read (${code})`;
    const fix = 'Name the folder that holds the plugin\'s package.json, or make one with "chela plugins init".';
    throw new AuthoringError({ code: "plugin_path_missing", message: `The plugin path ${named} ${why}.`, fix });
  }
};

/** As `package.json` spells an entry: `./src/index.ts`. */
export const entryName = ({ root }: PluginFolder, path: string): string =>
  `./${relative(root, resolve(root, path.replaceAll("\\", "/"))).replaceAll("\\", "/")}`;

const firstThere = (folder: PluginFolder, names: ReadonlyArray<string | undefined>): string | undefined =>
  names.flatMap((name) => (name ? [entryName(folder, name)] : [])).find((name) => existsSync(join(folder.root, name)));

/** An entry in its two forms. Where there is no build, or no source, the other form stands for it. */
interface EntryPair {
  readonly source: string;
  readonly built: string;
}

export const pairOf = (folder: PluginFolder, block: PackageBlock, entry: string): EntryPair => {
  const name = entryName(folder, entry);
  const [sources, builds] = [block.extensions, block.runtimeExtensions].map((list = []) =>
    list.map((listed) => entryName(folder, listed)),
  ) as [string[], string[]];
  const source = firstThere(folder, [...sourceTwinsOf(name), sources[builds.indexOf(name)], name]);
  const built = firstThere(folder, [builds[sources.indexOf(name)], ...builtTwinsOf(name), name]);
  return { source: source ?? built ?? name, built: built ?? source ?? name };
};

/** The entry that the package names first, or else one in a usual place. */
export const defaultEntry = (folder: PluginFolder, block: PackageBlock): string | undefined =>
  block.extensions?.[0] ??
  firstThere(folder, ["src/index.ts", scriptNamed(folder.names, "index"), "src/index.js", "dist/index.js"]);

/** The file to import, under the rules that a host has for entries. */
export const entryFile = (folder: PluginFolder, entry: string): Either.Either<string, Problem> => {
  const { locate } = readPackage(folder);
  // A workspace plugin's entry is taken as it is named, whatever build there is.
  const files = resolveEntryFiles({ ...folder, origin: "workspace" }, { extensions: [entry] }, locate);
  return Either.flatMap(files, ({ main: [file = entry] }) => trustedPath(folder, file));
};

/** The plugin with its source for entries, even where the package names only what is compiled from that. */
export const fromSource = (folder: PluginFolder, entry?: string): Candidate => {
  const pack = readPackage(folder);
  const block: PackageBlock = Either.getOrElse(pack.block, () => ({}));
  const sourceOf = (name: string): string => pairOf(folder, block, name).source;
  const { setupEntry, extensions } = block;
  return readPluginPackage(
    folder,
    true,
    undefined,
    entry
      ? { extensions: [entry] }
      : { extensions: extensions?.map(sourceOf), setupEntry: setupEntry && sourceOf(setupEntry) },
  );
};
