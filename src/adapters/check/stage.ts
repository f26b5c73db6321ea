/** Puts the package that is to be checked in the scratch folder, as an install would. None of its code runs. */
import { existsSync, mkdirSync, readdirSync, realpathSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { getIn } from "../../domain/data.js";
import { dependenciesOf } from "../../domain/installs/dependencies.js";
import { InstallError } from "../../domain/installs/errors.js";
import { isPackageName, parseNpmSpec, sourceNamed } from "../../domain/installs/source.js";
import { Environment } from "../../services/ports/environment.js";
import type { Progress } from "../../services/ports/package-store.js";
import { Processes } from "../../services/ports/processes.js";
import { environmentLayer, fromUser } from "../config/environment.js";
import { looksLikePlugin, readPluginPackage } from "../discovery/plugin-package.js";
import { copyFolder, packageJsonIn } from "../installs/copy-folder.js";
import { installsDir, packageIn } from "../installs/layout.js";
import { addDependencies, download, findRelease, packedFiles } from "../installs/npm.js";
import { unpack } from "../installs/unpack.js";
import { onDisk, type Workshop } from "../installs/workshop.js";
import { processesLayer } from "../processes/layer.js";
import type { Staged } from "./job.js";
import { MARK } from "./strays.js";

interface Staging {
  /** What stands for the staged folder in findings, since that is gone by the time that anyone reads them. */
  readonly shownAs: string;
  readonly staged: Either.Either<Staged, InstallError>;
}

/** With these the package is at fault. Any other failure is the command's, and no finding. */
const PACKAGE_FAULTS = ["manifest_missing", "package_invalid", "plugin_path_unsafe", "install_too_large"];

const installedFor = (name: string, from: string): string | undefined => {
  const dir = join(from, "node_modules", name);
  if (existsSync(dir)) return realpathSync.native(dir);
  return dirname(from) === from ? undefined : installedFor(name, dirname(from));
};

/**
 * Gives the copy the dependencies that a workspace or pnpm keeps elsewhere, side by side as npm would lay them out, and
 * no development ones. Answers with those that are nowhere.
 */
const linkDependencies = (source: string, root: string): ReadonlyArray<string> => {
  const notInstalled: string[] = [];
  const packages = new Set([source]);
  for (const dir of packages) {
    for (const { name } of dependenciesOf(packageJsonIn(dir))) {
      const link = join(root, "node_modules", name);
      if (!isPackageName(name) || existsSync(link)) continue;
      const found = installedFor(name, dir);
      if (found) {
        mkdirSync(dirname(link), { recursive: true });
        symlinkSync(found, link, "junction");
        packages.add(found);
      } else notInstalled.push(name);
    }
  }
  return notInstalled;
};

const mayLeaveFilesOut = (root: string): boolean => {
  const pack = packageJsonIn(root);
  if (getIn(pack, ["private"]) || !getIn(pack, ["name"]) || !getIn(pack, ["version"])) return false;
  return (
    getIn(pack, ["files"]) !== undefined || [".npmignore", ".gitignore"].some((name) => existsSync(join(root, name)))
  );
};

/** The plugin runs in a copy, so that not even its own code writes in its folder. Nothing is fetched. */
const stageFolder = (workshop: Workshop, source: string, root: string): Effect.Effect<Staged, InstallError> =>
  Effect.gen(function* () {
    yield* onDisk(() => {
      // A folder that is no plugin, such as a home folder, is not copied.
      const folder = { root: source, names: readdirSync(source), origin: "global" as const };
      const problem = looksLikePlugin(folder, false) ? undefined : readPluginPackage(folder, false).problem;
      if (problem) throw InstallError.from(problem);
      return copyFolder(source, root);
    });
    const packing = mayLeaveFilesOut(root)
      ? yield* Effect.either(packedFiles(workshop, root))
      : Either.right(undefined);
    return {
      root,
      notInstalled: yield* onDisk(() => linkDependencies(source, root)),
      ...Either.match(packing, {
        onRight: (packed) => ({ packed }),
        onLeft: ({ message }) => ({
          unchecked: { code: "check_incomplete" as const, message, fix: 'See what "npm pack --dry-run" says.' },
        }),
      }),
    };
  });

const stageTarball = (workshop: Workshop, file: string, root: string): Effect.Effect<Staged, InstallError> =>
  Effect.gen(function* () {
    yield* onDisk(() => unpack(file, root, workshop.progress));
    yield* addDependencies(workshop, dirname(root));
    return { root, notInstalled: [] };
  });

const staging = (shownAs: string, work: Effect.Effect<Staged, InstallError>): Effect.Effect<Staging, InstallError> =>
  Effect.map(work, (staged): Staging["staged"] => Either.right(staged)).pipe(
    Effect.catchIf(
      ({ code }) => PACKAGE_FAULTS.includes(code),
      (fault) => Effect.succeed(Either.left(fault)),
    ),
    Effect.map((staged) => ({ shownAs, staged })),
  );

/** `word` is a folder, a tarball or an npm spec. npm keeps the user's settings, such as the registry, but not the cache. */
export const stage = (word: string, scratch: string, progress: Progress): Effect.Effect<Staging, InstallError> =>
  Effect.gen(function* () {
    const workshop = { environment: yield* Environment, processes: yield* Processes, progress };
    const folder = join(installsDir(scratch), "plugin");
    const root = packageIn(folder);
    const source = yield* Either.mapLeft(
      sourceNamed(word, word !== "" && existsSync(fromUser(word)), {}),
      InstallError.from,
    );
    yield* onDisk(() => mkdirSync(folder, { recursive: true }));

    if (source.from === "npm") {
      const release = yield* findRelease(workshop, yield* Either.mapLeft(parseNpmSpec(source.spec), InstallError.from));
      const tarball = yield* download(workshop, release, folder);
      return yield* staging(`${release.name}@${release.version}`, stageTarball(workshop, tarball, root));
    }
    const stats = Either.getOrUndefined(Either.try(() => statSync(fromUser(source.path))));
    if (!stats?.isDirectory() && !(stats?.isFile() && /\.(?:tgz|tar|gz)$/i.test(source.path))) {
      return yield* new InstallError({
        code: "plugin_path_missing",
        message: `${source.path} ${stats ? "is neither a folder nor a tarball" : "does not exist, or cannot be read"}.`,
        fix: "Name the folder that holds openclaw.plugin.json, a tarball or an npm package.",
      });
    }
    const path = realpathSync.native(fromUser(source.path));
    return yield* staging(path, (stats.isFile() ? stageTarball : stageFolder)(workshop, path, root));
  }).pipe(
    Effect.provide(
      Layer.provideMerge(
        processesLayer,
        environmentLayer({
          config: {},
          stateDir: scratch,
          env: { ...process.env, npm_config_cache: join(scratch, "npm"), [MARK]: scratch },
        }),
      ),
    ),
  );
