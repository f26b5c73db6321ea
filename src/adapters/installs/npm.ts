import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import prerelease from "semver/functions/prerelease.js";
import rcompare from "semver/functions/rcompare.js";
import valid from "semver/functions/valid.js";
import { childrenOf, getIn, isRecord, isText } from "../../domain/data.js";
import { decode } from "../../domain/decode.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { dependenciesOf, projectFor } from "../../domain/installs/dependencies.js";
import { InstallError } from "../../domain/installs/errors.js";
import { shown } from "../../domain/installs/policy.js";
import { followsLatest, formatSpec, type NpmSpec, type Release } from "../../domain/installs/source.js";
import { PackageBlock } from "../../domain/plugins/package-entries.js";
import { incompatibility } from "../discovery/plugin-package.js";
import { packageJsonIn } from "./copy-folder.js";
import { installsDir, packageIn } from "./layout.js";
import { onDisk, type Workshop } from "./workshop.js";

const TIMEOUT_MINUTES = 10;

/** These overrule the user's settings. All others hold: registries, tokens, proxies, the cache. */
const FLAGS = [
  "--json",
  "--ignore-scripts",
  // npm builds a git dependency with that repository's own settings.
  "--allow-git=none",
  // For versions of npm that lack that flag, or that run a linked folder's `prepare` in spite of the other.
  "--git=git-is-not-allowed",
  "--script-shell=scripts-are-not-allowed",
  "--global=false",
  "--workspaces=false",
  "--dry-run=false",
  "--no-update-notifier",
];

const INSTALL_FLAGS = ["--omit=dev", "--legacy-peer-deps", "--no-bin-links", "--no-audit", "--no-fund"];

const failure = (doing: string, why: string, fix: string): InstallError =>
  new InstallError({ code: "install_fetch_failed", message: `npm could not ${doing}: ${why}`, fix });

/** What npm answers. `doing` completes "npm could not". */
const npm = (
  { processes }: Workshop,
  doing: string,
  args: ReadonlyArray<string>,
  cwd: string,
): Effect.Effect<unknown, InstallError> =>
  Effect.gen(function* () {
    const { code, stdout, stderr, termination } = yield* Effect.acquireUseRelease(
      Effect.sync(() => new AbortController()),
      ({ signal }) => processes.run(["npm", ...args, ...FLAGS], { cwd, signal, timeoutMs: TIMEOUT_MINUTES * 60_000 }),
      (controller) => Effect.sync(() => controller.abort()),
    ).pipe(Effect.mapError(({ message }) => failure(doing, `it did not start (${message}).`, "Put npm on the PATH.")));
    const answer = Either.getOrUndefined(Either.try((): unknown => JSON.parse(stdout)));
    if (code === 0) return answer;
    const summary = getIn(answer, ["error", "summary"]);
    const said = isText(summary) ? summary : stderr || `it ended with status ${code}`;
    return yield* failure(
      doing,
      // A registry's address may have a password in it.
      termination === "timeout"
        ? `it took over ${TIMEOUT_MINUTES} minutes.`
        : shown(said.replace(/\/\/[^\s/]*@/g, "//")),
      'Check the name and the version, and the registry that "npm config list" shows.',
    );
  });

interface Listed extends Release {
  readonly unfit: Problem | undefined;
}

/** The releases that match `spec`, newest first. */
const view = (workshop: Workshop, name: string, spec: string): Effect.Effect<ReadonlyArray<Listed>, InstallError> =>
  Effect.map(
    npm(
      workshop,
      `find ${spec}`,
      ["view", spec, "name", "version", "dist.integrity", "openclaw"],
      installsDir(workshop.environment.stateDir),
    ),
    (answer) =>
      [answer]
        .flat()
        .filter(isRecord)
        .flatMap(({ version, openclaw, "dist.integrity": integrity }): Listed[] => {
          if (!isText(version) || !valid(version)) return [];
          const block = Either.getOrElse(decode(PackageBlock, openclaw), () => ({}));
          const unfit = incompatibility(block, () => ({ file: `${name}@${version}` }));
          return [{ name, version, integrity: isText(integrity) ? integrity : undefined, unfit }];
        })
        .sort((a, b) => rcompare(a.version, b.version)),
  );

/** OpenClaw's packages mark a corrected release as in `2026.5.3-1`, and that counts as stable. */
const isStable = ({ version }: Release): boolean => !prerelease(version) || /^\d{4}\.\d+\.\d+-\d+$/.test(version);

export const findRelease = (workshop: Workshop, spec: NpmSpec): Effect.Effect<Release, InstallError> =>
  Effect.gen(function* () {
    const { name } = spec;
    const wanted = formatSpec(spec);
    workshop.progress(`Looking up ${wanted}`);
    const [release] = yield* view(workshop, name, wanted);
    if (!release) return yield* failure(`find ${wanted}`, "no release matches.", "Check the version.");
    if (followsLatest(spec) && !isStable(release)) {
      return yield* new InstallError({
        code: "install_source_invalid",
        message: `The latest release of ${name} is the prerelease ${release.version}.`,
        fix: `If you want it, ask for ${name}@${release.version}.`,
      });
    }
    if (!release.unfit) return release;
    const older = followsLatest(spec) ? yield* view(workshop, name, `${name}@<=${release.version}`) : [];
    const fitting = older.find((each) => !each.unfit && isStable(each));
    if (!fitting) return yield* InstallError.from(release.unfit);
    workshop.progress(`${name}@${release.version} needs a newer plugin API, so ${fitting.version} is used`);
    return fitting;
  });

/** Downloads a release's tarball into `dir`, and gives its path. */
export const download = (
  workshop: Workshop,
  { name, version, integrity }: Release,
  dir: string,
): Effect.Effect<string, InstallError> =>
  Effect.gen(function* () {
    const spec = `${name}@${version}`;
    workshop.progress(`Downloading ${spec}`);
    const answer = yield* npm(workshop, `download ${spec}`, ["pack", spec, `--pack-destination=${dir}`], dir);
    const [filename, got] = ["filename", "integrity"].map((key) => getIn(answer, [0, key]));
    if (!isText(filename)) return yield* failure(`download ${spec}`, "it named no file.", "Use npm 9 or later.");
    if (integrity?.startsWith("sha512-") && !integrity.includes(String(got))) {
      return yield* new InstallError({
        code: "install_mismatch",
        message: `The download of ${spec} is not what the registry listed a moment ago.`,
        fix: "Try again. If it stays so, do not trust the registry.",
      });
    }
    return join(dir, basename(filename));
  });

/** The files that publishing the package in `dir` would include, by their paths in the tarball. */
export const packedFiles = (workshop: Workshop, dir: string): Effect.Effect<ReadonlyArray<string>, InstallError> =>
  Effect.flatMap(
    npm(workshop, "list the package's files", ["pack", `--pack-destination=${dirname(dir)}`], dir),
    (answer) => {
      const paths = childrenOf(getIn(answer, [0, "files"]))
        .map(([, file]) => getIn(file, ["path"]))
        .filter(isText);
      return paths.length > 0
        ? Effect.succeed(paths)
        : failure("list the package's files", "it named none.", "Use npm 9 or later.");
    },
  );

export const addDependencies = (workshop: Workshop, folder: string): Effect.Effect<void, InstallError> =>
  Effect.gen(function* () {
    const root = packageIn(folder);
    const wanted = dependenciesOf(packageJsonIn(root)).filter(
      ({ name }) => !existsSync(join(root, "node_modules", name)),
    );
    if (wanted.length === 0) return;
    const standIn = join(folder, "host");
    const project = yield* Either.mapLeft(projectFor(wanted, standIn), InstallError.from);
    yield* onDisk(() => {
      mkdirSync(standIn);
      writeFileSync(join(standIn, "package.json"), JSON.stringify({ name: "openclaw", version: "0.0.0" }));
      writeFileSync(join(folder, "package.json"), JSON.stringify(project));
      const shrinkwrap = join(root, "npm-shrinkwrap.json");
      if (existsSync(shrinkwrap)) copyFileSync(shrinkwrap, join(folder, "package-lock.json"));
    });
    workshop.progress(`Installing dependencies, without their scripts: ${wanted.map(({ name }) => name).join(", ")}`);
    yield* npm(workshop, "install the plugin's dependencies", ["install", ...INSTALL_FLAGS], folder);
  });
