import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import { InstallError } from "../../domain/installs/errors.js";
import type { Release, StagedPackage } from "../../domain/installs/source.js";
import type { Origin } from "../../domain/plugins/candidate.js";
import type { OpenStore } from "../../services/ports/package-store.js";
import { readPackage, readPluginPackage } from "../discovery/plugin-package.js";
import { copyFolder } from "./copy-folder.js";
import { installsDir, packageIn } from "./layout.js";
import { download } from "./npm.js";
import { holdFolder } from "./retention.js";
import { unpack } from "./unpack.js";
import { diskFailure, onDisk, type Workshop } from "./workshop.js";

type Staging<A> = Effect.Effect<A, InstallError, Scope.Scope>;

const newFolder = ({ environment }: Workshop, label: string): Staging<NonNullable<StagedPackage["folder"]>> =>
  Effect.gen(function* () {
    const name = `${label.replace(/^@/, "").replace(/\W/g, "-").slice(0, 60) || "plugin"}-${randomBytes(6).toString("hex")}`;
    const path = join(installsDir(environment.stateDir), name);
    yield* Effect.mapError(holdFolder(environment.stateDir, name), diskFailure);
    yield* onDisk(() => mkdirSync(path, 0o755));
    return { name, path };
  });

/** A staged folder is gone by the time that anyone reads an error, so positions in it are told from `shownAs`. */
const check = (
  root: string,
  origin: Origin,
  shownAs: string,
  label = basename(shownAs).replace(/\.(tgz|tar|tar\.gz)$/i, ""),
): Pick<StagedPackage, "candidate" | "extensions" | "packageDir"> => {
  const folder = { root, names: readdirSync(root), origin, label };
  const candidate = readPluginPackage(folder, false);
  const extensions = Either.getOrUndefined(readPackage(folder).block)?.extensions ?? [];
  const { problem } = candidate;
  if (problem) {
    const location = problem.location && {
      ...problem.location,
      file: problem.location.file.replace(root, () => shownAs),
    };
    throw InstallError.from({ ...problem, location });
  }
  if (extensions.length === 0 && !candidate.bundle && origin === "global") {
    throw new InstallError({
      code: "package_invalid",
      message: `${shownAs} has no package.json that names its entry.`,
      fix: 'Add one with "openclaw": { "extensions": ["./index.js"] }, or use --link.',
    });
  }
  return { candidate, extensions, packageDir: root };
};

const stageRelease = (workshop: Workshop, release: Release): Staging<StagedPackage> =>
  Effect.gen(function* () {
    const folder = yield* newFolder(workshop, release.name);
    const root = packageIn(folder.path);
    const tarball = yield* download(workshop, release, folder.path);
    return yield* onDisk(async () => {
      await unpack(tarball, root, workshop.progress);
      rmSync(tarball);
      return {
        source: "npm" as const,
        folder,
        ...check(root, "global", `${release.name}@${release.version}`, basename(release.name)),
      };
    });
  });

const stageLocal = (workshop: Workshop, path: string, link: boolean): Staging<StagedPackage> =>
  Effect.gen(function* () {
    const refuse = (why: string, fix: string): InstallError =>
      new InstallError({ code: "install_source_invalid", message: `${path} ${why}.`, fix });
    const sourcePath = yield* Effect.try({
      try: () => realpathSync.native(workshop.environment.resolvePath(process.cwd(), path)),
      catch: () => refuse("does not exist, or cannot be read", "Correct the path."),
    });
    const stats = yield* onDisk(() => statSync(sourcePath));
    const isFolder = stats.isDirectory();
    if (!isFolder && (link || !stats.isFile())) return yield* refuse("is not a folder", "Give the plugin's folder.");
    if (link) return { source: "path", sourcePath, ...(yield* onDisk(() => check(sourcePath, "config", sourcePath))) };

    // A folder that is no plugin, such as a home folder, is refused before it is copied.
    if (isFolder) {
      yield* onDisk(() => {
        const { problem } = readPluginPackage(
          { root: sourcePath, names: readdirSync(sourcePath), origin: "global" },
          false,
        );
        if (problem?.code === "manifest_missing") throw InstallError.from(problem);
      });
    }
    const folder = yield* newFolder(workshop, basename(sourcePath));
    const root = packageIn(folder.path);
    workshop.progress(`${isFolder ? "Copying" : "Unpacking"} ${sourcePath}`);
    return yield* onDisk(async (): Promise<StagedPackage> => {
      await (isFolder ? copyFolder(sourcePath, root) : unpack(sourcePath, root, workshop.progress));
      return { source: isFolder ? "path" : "archive", sourcePath, folder, ...check(root, "global", sourcePath) };
    });
  });

export const staging = (workshop: Workshop): Pick<OpenStore, "stage" | "writeMetadata"> => ({
  stage: (what) =>
    "path" in what ? stageLocal(workshop, what.path, what.link === true) : stageRelease(workshop, what),
  writeMetadata: ({ name, version, integrity }) =>
    Effect.gen(function* () {
      const file = join((yield* newFolder(workshop, name)).path, "npm-package-metadata.json");
      const resolution = { name, version, resolvedSpec: `${name}@${version}`, integrity };
      yield* onDisk(() => writeFileSync(file, JSON.stringify({ packageName: name, resolution })));
      return file;
    }),
});
