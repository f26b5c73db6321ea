import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import * as Either from "effect/Either";
import type { Path } from "../../domain/data.js";
import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import type { EntryFiles, Origin } from "../../domain/plugins/candidate.js";
import { builtTwinsOf, type PackageBlock, SCRIPT_EXTENSIONS } from "../../domain/plugins/package-entries.js";

/** A plugin's folder, with symlinks resolved, and the names that are in it. */
export interface PluginFolder {
  readonly root: string;
  readonly names: ReadonlyArray<string>;
  readonly origin: Origin;
  /** What a bundle with no name of its own is called, if not after the folder. */
  readonly label?: string;
  /** It is being worked on: a source entry that is there counts, and not its build. */
  readonly prefersSource?: boolean;
}

/** Follows symlinks as far as the path exists. */
const realPath = (path: string): string => {
  const follow = (start: string): string | undefined =>
    Either.getOrUndefined(Either.try(() => realpathSync.native(start)));
  const whole = follow(path);
  if (whole !== undefined) return whole;
  // From the top, since a package may name a path of any length, and little of that can exist.
  let reached = path;
  for (let end = path.indexOf(sep); end !== -1; end = path.indexOf(sep, end + 1)) {
    const real = follow(path.slice(0, end) || sep);
    if (real === undefined) break;
    reached = join(real, path.slice(end + 1));
  }
  return reached;
};

const isFile = (path: string): boolean =>
  Either.getOrElse(
    Either.try(() => statSync(path).isFile()),
    () => false,
  );

export const scriptNamed = (names: ReadonlyArray<string>, stem: string): string | undefined =>
  SCRIPT_EXTENSIONS.map((extension) => stem + extension).find((name) => names.includes(name));

const unsafe = (message: string, fix: string, location: Location): Either.Either<never, Problem> =>
  Either.left({ code: "plugin_path_unsafe", message, fix, location });

/** Code that another user could have written is not run. Hard links are fine. */
const trusted = (path: string, origin: Origin): Either.Either<string, Problem> => {
  const user = process.getuid?.();
  if (user === undefined) return Either.right(path);
  const { mode, uid } = statSync(path);
  if (mode & 0o002) return unsafe("Any user can write to it.", "Take that away, with chmod o-w.", { file: path });
  if (origin !== "bundled" && uid !== user && uid !== 0) {
    return unsafe(`It belongs to user ${uid}, who is neither you nor root.`, "Make it yours, with chown.", {
      file: path,
    });
  }
  return Either.right(path);
};

const isOutside = (root: string, file: string): boolean => {
  const from = relative(root, file);
  return from === ".." || from.startsWith(`..${sep}`) || isAbsolute(from);
};

/** Where a plugin's file really is, if it is inside the folder and is trusted. It need not exist. */
export const trustedPath = (
  { root, origin }: Pick<PluginFolder, "root" | "origin">,
  name: string,
): Either.Either<string, Problem> => {
  const file = realPath(resolve(root, name));
  if (isOutside(root, file)) {
    return unsafe("It is outside the plugin's folder.", "Keep it inside the package.", { file: resolve(root, name) });
  }
  return existsSync(file) ? trusted(file, origin) : Either.right(file);
};

/** Picks the file for each entry that a package declares. `locate` finds a key of its `openclaw` block. */
export const resolveEntryFiles = (
  { root, names, origin, prefersSource }: PluginFolder,
  block: PackageBlock,
  locate: (path: Path) => Location,
): Either.Either<EntryFiles, Problem> => {
  const inside = (entry: string, key: Path): Either.Either<string, Problem> => {
    const file = realPath(resolve(root, entry.replaceAll("\\", "/")));
    return isOutside(root, file)
      ? unsafe(`The entry "${entry}" is outside the plugin's folder.`, "Keep entries inside the package.", locate(key))
      : Either.right(file);
  };
  const present = (entry: string, key: Path, fix: string): Either.Either<string, Problem> =>
    Either.flatMap(inside(entry, key), (file) => {
      if (isFile(file)) return trusted(file, origin);
      const index = SCRIPT_EXTENSIONS.map((extension) => `${entry}/index${extension}`).find((name) =>
        isFile(resolve(root, name)),
      );
      if (index) return present(index, key, fix);
      return Either.left({
        code: "package_invalid",
        message: `The entry "${entry}" does not exist.`,
        fix,
        location: locate(key),
      });
    });
  const pick = (
    source: string,
    sourceKey: Path,
    built: string | undefined,
    builtKey: Path,
  ): Either.Either<string, Problem> =>
    Either.flatMap(inside(source, sourceKey), (file) => {
      // A workspace plugin is being worked on, so its source is newer than any build.
      const useBuild = origin !== "workspace" && !(prefersSource && isFile(file));
      if (built && useBuild) return present(built, builtKey, "Build the package, or install one that ships this file.");
      const twin = useBuild ? builtTwinsOf(source).find((name) => isFile(join(root, name))) : undefined;
      return present(twin ?? source, sourceKey, "Build the package, or correct the path.");
    });
  const optional = (stem: string): Either.Either<string | undefined, Problem> => {
    const name = scriptNamed(names, stem);
    return name ? pick(name, [], undefined, []) : Either.right(undefined);
  };

  const { runtimeExtensions, setupEntry, runtimeSetupEntry } = block;
  // An installed package has to name its entries. A bare folder, or one that the user points at, may have an index file.
  const installed = origin === "global" && names.includes("package.json");
  const extensions = block.extensions?.length
    ? block.extensions
    : installed
      ? []
      : [scriptNamed(names, "index") ?? []].flat();
  if (extensions.length === 0) {
    const fix = 'Add "openclaw": { "extensions": ["./index.js"] } to package.json.';
    return Either.left({
      code: "package_invalid",
      message: "The package names no entry.",
      fix,
      location: locate([]),
    });
  }
  return Either.flatMap(trusted(root, origin), () =>
    Either.all({
      main: Either.all(
        extensions.map((source, index) =>
          pick(source, ["extensions", index], runtimeExtensions?.[index], ["runtimeExtensions", index]),
        ),
      ),
      setup: setupEntry
        ? pick(setupEntry, ["setupEntry"], runtimeSetupEntry, ["runtimeSetupEntry"])
        : Either.right(undefined),
      setupModule: optional("setup-api"),
      cliMetadata: optional("cli-metadata"),
    }),
  );
};
