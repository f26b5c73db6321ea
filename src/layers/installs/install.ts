import * as DateTime from "effect/DateTime";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import { InstallError } from "../../domain/installs/errors.js";
import type { PluginChange } from "../../domain/installs/outcomes.js";
import { type InstallRecord, withRecord } from "../../domain/installs/records.js";
import {
  type Attempt,
  aboutDependencies,
  aboutPackage,
  aboutRelease,
  hookCall,
} from "../../domain/installs/requests.js";
import {
  formatSpec,
  type InstallSource,
  parseNpmSpec,
  type Release,
  type StagedPackage,
} from "../../domain/installs/source.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { InstallFailure, InstallOptions } from "../../services/host/installs.js";
import { beginChange, type Change, changeOf, commit, type Needs } from "./change.js";
import { planConfig } from "./configure.js";
import { type GateOptions, type Gates, makeGates } from "./gates.js";

type Options = InstallOptions & GateOptions;

type Step<A> = Effect.Effect<A, InstallFailure, Needs | Scope.Scope>;

const mismatch = (message: string): InstallError =>
  new InstallError({ code: "install_mismatch", message, fix: "Review the package before you install it." });

/** A new plugin under an old id would get the old one's settings and secrets, so that has to be asked for. */
const checkIdentity = (
  { known, catalog }: Change,
  { candidate, packageDir }: StagedPackage,
  { expectedPluginId, replace }: Options,
): Effect.Effect<void, InstallError> => {
  const { id } = candidate.manifest;
  if (expectedPluginId !== undefined && id !== expectedPluginId) {
    return mismatch(`The package holds the plugin "${id}", where "${expectedPluginId}" was expected.`);
  }
  const record = known.records.find((each) => each.id === id);
  const rival = catalog.plugins.find((each) => each.id === id);
  if (replace || (rival ? rival.rootDir === packageDir : !record)) return Effect.void;
  return new InstallError({
    code: "install_exists",
    message: record ? `"${id}" is already installed.` : `A plugin with the id "${id}" is already at ${rival?.source}.`,
    fix: `${record?.source === "npm" ? `Run "chela plugins update ${id}", or add` : "Add"} --force to replace it.`,
  });
};

/** From a staged package to a committed one. */
const admit = (
  change: Change,
  gates: Gates,
  attempt: Attempt,
  staged: StagedPackage,
  fromRegistry: Partial<InstallRecord>,
  { keepConfig }: Options,
): Step<PluginChange> =>
  Effect.gen(function* () {
    const { store } = change;
    const { candidate, folder, source, sourcePath } = staged;
    const { id } = candidate.manifest;
    yield* gates.policy(aboutPackage(attempt, staged));
    if (folder) {
      yield* store.addDependencies(folder.path);
      yield* gates.policy(aboutDependencies(attempt, id, folder.path));
    }
    yield* gates.plugins(hookCall(attempt, staged));

    // The download may have taken minutes.
    const revision = yield* (yield* HostConfig).reread;
    const { plugin, edits, warnings } = yield* planConfig(change, revision, staged);
    const installedAt = DateTime.formatIso(yield* DateTime.now);
    const version = candidate.packageVersion ?? candidate.manifest.version;
    const record = { id, source, version, sourcePath, ...fromRegistry, folder: folder?.name, installedAt };
    yield* commit(change, withRecord(store.records, record), revision, keepConfig ? [] : edits);
    return changeOf(plugin, warnings);
  });

/** `spec` is what later updates will follow. */
export const installRelease = (change: Change, release: Release, spec: string, options: Options): Step<PluginChange> =>
  Effect.gen(function* () {
    const { store, known } = change;
    const { name, version, integrity } = release;
    const resolvedSpec = `${name}@${version}`;
    const { expectedIntegrity, replace } = options;
    if (expectedIntegrity !== undefined && expectedIntegrity !== integrity) {
      return yield* mismatch(`The integrity of ${resolvedSpec} is ${integrity}, and not ${expectedIntegrity}.`);
    }
    const gates = yield* makeGates(change, options);
    const attemptAs = (replaces: (record: InstallRecord) => boolean): Attempt => ({
      source: "npm",
      mode: replace && known.records.some(replaces) ? "update" : "install",
      specifier: spec,
    });
    const lookup = attemptAs(({ resolvedName }) => resolvedName === name);
    yield* gates.policy(aboutRelease(lookup, release, yield* store.writeMetadata(release)));

    const staged = yield* store.stage(release);
    const { manifest, packageName } = staged.candidate;
    // The gates go by the name in the package, which a registry does not hold to the one that it is published under.
    if (packageName !== name) return yield* mismatch(`${resolvedSpec} calls itself "${packageName}".`);
    yield* checkIdentity(change, staged, options);
    const fromRegistry = { spec, version, resolvedName: name, resolvedVersion: version, resolvedSpec, integrity };
    const attempt = attemptAs(({ id }) => id === manifest.id);
    return yield* admit(change, gates, attempt, staged, fromRegistry, options);
  });

export const install = (source: InstallSource, options: Options): Effect.Effect<PluginChange, InstallFailure, Needs> =>
  Effect.gen(function* () {
    if (source.from === "npm") {
      const spec = yield* Either.mapLeft(parseNpmSpec(source.spec), InstallError.from);
      const change = yield* beginChange(options);
      const release = yield* change.store.findRelease(spec);
      const followed = formatSpec(source.pin ? { ...spec, selector: release.version } : spec);
      return yield* installRelease(change, release, followed, options);
    }
    const change = yield* beginChange(options);
    const gates = yield* makeGates(change, options);
    const staged = yield* change.store.stage(source);
    yield* checkIdentity(change, staged, options);
    const mode = change.known.records.some(({ id }) => id === staged.candidate.manifest.id) ? "update" : "install";
    const specifier = staged.sourcePath ?? source.path;
    return yield* admit(change, gates, { source: staged.source, mode, specifier }, staged, {}, options);
  }).pipe(Effect.scoped);
