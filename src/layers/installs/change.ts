import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { sameData } from "../../domain/data.js";
import { ConfigError } from "../../domain/errors.js";
import { applyEdits, type ConfigEdit, describeEdit } from "../../domain/installs/config-edits.js";
import type { InstallError } from "../../domain/installs/errors.js";
import type { PluginChange } from "../../domain/installs/outcomes.js";
import type { Records } from "../../domain/installs/records.js";
import type { Known } from "../../domain/installs/selection.js";
import type { Catalog, CatalogEntry } from "../../domain/plugins/catalog.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import type { ChangeOptions } from "../../services/host/installs.js";
import { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { ConfigSource } from "../../services/ports/config-source.js";
import type { Environment } from "../../services/ports/environment.js";
import { type OpenStore, PackageStore, type Progress } from "../../services/ports/package-store.js";
import type { Schemas } from "../../services/ports/schemas.js";

export type Needs = ConfigSource | Environment | HostConfig | PackageStore | PluginCatalog | Reporter | Schemas;

/** One turn at the store, and how things stood when it began. That may be ahead of what the host is running. */
export interface Change {
  readonly store: OpenStore;
  readonly revision: Revision;
  readonly catalog: Catalog;
  readonly known: Known;
  readonly progress: Progress;
}

export const beginChange = (
  options: ChangeOptions,
): Effect.Effect<Change, InstallError | ConfigError, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { redact } = yield* Reporter;
    const progress: Progress = (line) => options.progress?.(redact(line));
    const store = yield* (yield* PackageStore).open(progress);
    const revision = yield* (yield* HostConfig).reread;
    const catalog = yield* (yield* PluginCatalog).survey(revision);
    const known = { records: store.records.plugins, ids: catalog.plugins.map(({ id }) => id) };
    return { store, revision, catalog, known, progress };
  });

/** With the edits made by hand there is nothing left to write, so a config that Chela may not write is no dead end. */
const offerByHand = (error: ConfigError, edits: ReadonlyArray<ConfigEdit>): ConfigError =>
  error.code === "config_read_only"
    ? ConfigError.from({
        ...error,
        message: error.message,
        fix: `${error.fix} The same command works once you ${edits.map(describeEdit).join(", and ")}.`,
      })
    : error;

/** Saves the records and the edits of `revision` together. A config that would not change is not touched. */
export const commit = (
  { store }: Change,
  records: Records,
  revision: Revision,
  edits: ReadonlyArray<ConfigEdit>,
): Effect.Effect<void, InstallError | ConfigError, Needs> =>
  Effect.gen(function* () {
    const source = yield* ConfigSource;
    const before = revision.value;
    const needed = edits.filter((edit) => !sameData(before, applyEdits(before, [edit])));
    const sameRecords = sameData(records, store.records);
    if (needed.length === 0) return yield* sameRecords ? Effect.void : store.commit(records);
    const after = applyEdits(before, edits);
    yield* revision.amend(after);
    const write = Effect.mapError(source.write(before, after), (error) => offerByHand(error, needed));
    if (sameRecords) return yield* write;
    if (source.file) return yield* store.commit(records, { file: source.file, write });
    yield* Effect.uninterruptible(Effect.zipRight(write, store.commit(records)));
  });

export const notesOf = (edits: ReadonlyArray<ConfigEdit>): ReadonlyArray<string> =>
  edits.flatMap(({ note }) => note ?? []);

export const changeOf = (plugin: CatalogEntry, warnings: ReadonlyArray<string>): PluginChange => ({
  plugin: {
    id: plugin.id,
    name: plugin.manifest.name ?? plugin.packageName ?? plugin.id,
    version: plugin.packageVersion ?? plugin.manifest.version,
    enabled: plugin.enablement.enabled,
  },
  warnings,
});
