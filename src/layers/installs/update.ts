import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { InstallError } from "../../domain/installs/errors.js";
import type { UpdateOutcome } from "../../domain/installs/outcomes.js";
import { isLink, withRecord } from "../../domain/installs/records.js";
import { installNamed, type UpdateTarget, updateTargets } from "../../domain/installs/selection.js";
import { isPinned, parseNpmSpec } from "../../domain/installs/source.js";
import type { InstallFailure } from "../../services/host/installs.js";
import { beginChange, commit, type Needs } from "./change.js";
import type { GateOptions } from "./gates.js";
import { installRelease } from "./install.js";

type Options = GateOptions & { readonly dryRun?: boolean };

type Result = Omit<UpdateOutcome, "pluginId" | "currentVersion">;

const updateOne = (target: UpdateTarget, options: Options): Effect.Effect<Result, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const change = yield* beginChange(options);
    const { store, known, revision, catalog } = change;
    const record = yield* Either.mapLeft(installNamed(known, target.id), InstallError.from);
    const { id, version, sourcePath } = record;
    if (record.spec === undefined) {
      const message = isLink(record)
        ? `${id} is a link to ${sourcePath}, so its files are always the folder's.`
        : `${id} came from ${sourcePath}. To take it from there again, install it with --force.`;
      return { status: "skipped", message } satisfies Result;
    }

    const followed = target.spec ?? record.spec;
    const spec = yield* Either.mapLeft(parseNpmSpec(followed), InstallError.from);
    const release = yield* store.findRelease(spec);
    const nextVersion = release.version;
    if (nextVersion === version && record.integrity && release.integrity !== record.integrity) {
      return yield* new InstallError({
        code: "install_mismatch",
        message: `The registry now has other contents for ${record.resolvedSpec} than were installed.`,
        fix: `If you trust them, run "chela plugins install ${followed} --force".`,
      });
    }
    // A plugin whose files are gone is fetched again.
    if (nextVersion === version && catalog.plugins.some((plugin) => plugin.id === id)) {
      if (!options.dryRun)
        yield* commit(change, withRecord(store.records, { ...record, spec: followed }), revision, []);
      const message = isPinned(spec)
        ? `${id} is pinned to ${version}. To move on, run "chela plugins update ${spec.name}@latest".`
        : `${id} is up to date (${version}).`;
      return { status: "unchanged", message } satisfies Result;
    }
    if (options.dryRun) {
      const message = `${id} would be updated from ${version} to ${nextVersion}.`;
      return { status: "available", message, nextVersion } satisfies Result;
    }
    const { plugin, warnings } = yield* installRelease(change, release, followed, {
      ...options,
      replace: true,
      expectedPluginId: id,
    });
    const message = `Updated ${id} from ${version} to ${nextVersion}.`;
    return { status: "updated", message, nextVersion, enabled: plugin.enabled, warnings } satisfies Result;
  }).pipe(Effect.scoped);

export const update = (
  words: ReadonlyArray<string> | "all",
  options: Options,
): Effect.Effect<ReadonlyArray<UpdateOutcome>, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const { known } = yield* Effect.scoped(beginChange(options));
    const named = words === "all" ? known.records.map(({ id }) => id) : words;
    const targets = yield* Either.mapLeft(updateTargets(known, named), InstallError.from);
    return yield* Effect.forEach(targets, (target) =>
      updateOne(target, options).pipe(
        Effect.catchAll((error) =>
          Effect.succeed<Result>({
            status: "error",
            message: `${target.id} was not updated.`,
            error: problemOf(error),
          }),
        ),
        Effect.map((result) => ({
          pluginId: target.id,
          currentVersion: known.records.find(({ id }) => id === target.id)?.version,
          ...result,
        })),
      ),
    );
  });
