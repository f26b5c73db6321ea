import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { separate } from "effect/Array";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import { isLink, type TrackedInstall } from "../../domain/installs/records.js";
import type { Candidate, Origin } from "../../domain/plugins/candidate.js";
import { isLeftover, SCRIPT_EXTENSIONS } from "../../domain/plugins/package-entries.js";
import { Environment } from "../../services/ports/environment.js";
import { PluginSource } from "../../services/ports/plugin-source.js";
import { Stamps } from "../config/stamps.js";
import { recordsFile } from "../installs/layout.js";
import { readInstalls } from "../installs/records-file.js";
import { makeHolder } from "../installs/retention.js";
import { BundledMemory } from "./bundled-memory.js";
import type { PluginFolder } from "./entry-files.js";
import { type InlinePlugin, inlineCandidate } from "./inline-plugin.js";
import { looksLikePlugin, readPluginPackage } from "./plugin-package.js";
import { withServers } from "./shipped-servers.js";

/** A folder, a folder with options, or an entry that is already imported. */
export type PluginInput = string | { readonly path: string; readonly bundled?: boolean } | InlinePlugin;

export interface DiscoveryOptions {
  /** Plugins beside the config's. Naming one enables it explicitly; `plugins.allow` and `.deny` still apply. */
  readonly plugins?: ReadonlyArray<PluginInput>;
  /** The application's own tools. They take the same path as plugins' tools. */
  readonly tools?: ReadonlyArray<AnyAgentTool>;
  /** The folders in `plugins` are being worked on, so their source entries count. @internal */
  readonly prefersSource?: boolean;
  /** What was installed before a restart. It stands in for the records until they can be read again. @internal */
  readonly lastInstalls?: ReadonlyArray<TrackedInstall>;
}

const isScript = (name: string): boolean => SCRIPT_EXTENSIONS.includes(extname(name)) && !/\.d\.[cm]?ts$/.test(name);

const noPlugin = (path: string, why: string): Problem => ({
  code: "plugin_path_missing",
  message: `The plugin path ${path} ${why}.`,
  fix: "Name the folder that holds openclaw.plugin.json.",
});

type Standing = Pick<PluginFolder, "origin" | "prefersSource"> & { readonly handedIn?: boolean };

type Found = ReadonlyArray<Either.Either<Candidate, Problem>>;

/** The plugins at a path, which is a file, a plugin's folder or a folder of plugins; and what could not be read there. */
const scan = (path: string, standing: Standing, nested = false): Found => {
  const { origin, handedIn = false, prefersSource } = standing;
  try {
    const real = realpathSync.native(path);
    // Naming a bundle's manifest, or the folder that it is kept in, names the bundle.
    const bundleRoot = /^(.+)[/\\]\.(?:claude|codex|cursor)-plugin(?:[/\\]plugin\.json)?$/.exec(real)?.[1];
    if (bundleRoot && !nested) return scan(bundleRoot, standing);
    if (!statSync(real).isDirectory()) {
      if (nested && !isScript(real)) return [];
      // Naming the manifest, or package.json, names the plugin.
      const folder = { root: dirname(real), names: readdirSync(dirname(real)), origin, prefersSource };
      return [Either.right(readPluginPackage(folder, handedIn, isScript(real) ? basename(real) : undefined))];
    }
    const folder = { root: real, names: readdirSync(real), origin, prefersSource };
    const itself = looksLikePlugin(folder, nested) ? readPluginPackage(folder, handedIn) : undefined;
    // An extensions folder is no bundle, whatever the things in it are called.
    const isExtensionsFolder = !nested && (origin === "global" || origin === "workspace");
    if (itself && !(itself.bundle && isExtensionsFolder)) return [Either.right(itself)];
    if (nested && !basename(path).startsWith("@")) return [];
    const names = folder.names.filter((name) => !isLeftover(name)).sort();
    return names.flatMap((name) => scan(join(real, name), standing, true));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return [
      Either.left(
        noPlugin(path, code === "ENOENT" || code === "ENOTDIR" ? "does not exist" : `cannot be read (${code})`),
      ),
    ];
  }
};

/** For a path that the user named, where finding nothing is a mistake. */
const scanNamed = (path: string, standing: Standing): Found => {
  const found = scan(path, standing);
  return found.length > 0 ? found : [Either.left(noPlugin(path, "holds no plugin"))];
};

const readInstalled = ({ id, installPath, spec, sourcePath }: TrackedInstall): Either.Either<Candidate, Problem> =>
  Either.try({
    try: () =>
      readPluginPackage({ root: installPath, names: readdirSync(installPath), origin: "global", label: id }, false),
    catch: (): Problem => ({
      code: "plugin_path_missing",
      message: `The files of the installed plugin "${id}" cannot be read at ${installPath}.`,
      fix: `Run "chela plugins install ${spec ?? sourcePath} --force", or uninstall it.`,
    }),
  });

/** The plugins that were handed in. */
export const findNamed = (
  options: DiscoveryOptions,
  resolvePath: Environment["Type"]["resolvePath"],
): Either.Either<ReadonlyArray<Candidate>, ConfigError> => {
  const { plugins = [], prefersSource } = options;
  const find = (input: PluginInput, index: number): Either.Either<ReadonlyArray<Candidate>, ConfigError> => {
    const given = typeof input === "string" ? { path: input } : input;
    if (!("path" in given)) return Either.map(inlineCandidate(given, index), (candidate) => [candidate]);
    const standing: Standing = { origin: given.bundled ? "bundled" : "config", handedIn: true, prefersSource };
    return Either.mapLeft(Either.all(scanNamed(resolvePath(process.cwd(), given.path), standing)), ConfigError.from);
  };
  return Either.map(Either.all(plugins.map(find)), (found) => found.flat());
};

/** `foundAlready` is what `findNamed` has just given, and spares the first look a second reading. */
export const pluginSourceLayer = (
  options: DiscoveryOptions,
  foundAlready?: ReadonlyArray<Candidate>,
): Layer.Layer<PluginSource, never, Environment> =>
  Layer.scoped(
    PluginSource,
    Effect.gen(function* () {
      const { resolvePath, configDir, stateDir, variables } = yield* Environment;
      // A plugin that waits to be loaded needs its folder later, whatever is installed in the meantime.
      const hold = yield* makeHolder(stateDir);
      const { note, stamp } = new Stamps();
      note(recordsFile(stateDir));
      const bundled = new BundledMemory();
      let { lastInstalls } = options;

      return {
        applicationTools: options.tools ?? [],
        stamp: () => stamp() + bundled.stamp(),
        discover: ({ paths, workspaceDir, configFile, inUse, memory }) =>
          Effect.gen(function* () {
            const named = foundAlready ?? (yield* findNamed(options, resolvePath));
            foundAlready = undefined;
            const recorded = readInstalls(stateDir);
            if (Either.isRight(recorded)) lastInstalls = undefined;
            const installs = lastInstalls ?? (yield* Either.mapLeft(recorded, ConfigError.from));
            yield* hold([...inUse, ...installs.map(({ installPath }) => installPath)]);
            const roots: ReadonlyArray<readonly [string, Origin]> = [
              [join(workspaceDir, ".openclaw", "extensions"), "workspace"],
              ...[...new Set([stateDir, configFile ? configDir : stateDir])].map(
                (dir) => [join(dir, "extensions"), "global"] as const,
              ),
            ];
            const [problems, others] = separate([
              ...(Either.isLeft(recorded) ? [Either.left(recorded.left)] : []),
              ...paths.flatMap(({ path, locate }) =>
                scanNamed(resolvePath(configDir, path), { origin: "config" }).map(
                  Either.mapLeft((problem) => ({ ...problem, location: locate() })),
                ),
              ),
              // A link is found through `plugins.load.paths`.
              ...installs.filter((install) => !isLink(install)).map(readInstalled),
              ...roots.flatMap(([root, origin]) => (existsSync(root) ? scan(root, { origin }) : [])),
            ]);

            // One folder may be reached by several paths, or through a link.
            const seen = new Set<string>();
            const candidates = [...named, ...others].filter(({ rootDir, source, manifest }) => {
              const key = `${rootDir ?? source}\0${manifest.id}`;
              return !seen.has(key) && seen.add(key);
            });
            const withInstall = (candidate: Candidate): Candidate => {
              const install = installs.find(({ installPath }) => installPath === candidate.rootDir);
              return install ? { ...candidate, install } : candidate;
            };
            const whole = candidates.map((found) => withServers(withInstall(found), { variables, stateDir, note }));
            return { candidates: [...whole, ...bundled.offer(memory, whole)], problems, platform: process.platform };
          }),
      };
    }),
  );
