import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { formatPath } from "../../domain/data.js";
import {
  applyEdits,
  type ConfigEdit,
  changeLoadPaths,
  forgetPlugin,
  setEnabled,
} from "../../domain/installs/config-edits.js";
import { InstallError } from "../../domain/installs/errors.js";
import type { Removal } from "../../domain/installs/outcomes.js";
import { type InstallRecord, withoutRecord } from "../../domain/installs/records.js";
import { installNamed } from "../../domain/installs/selection.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { idsOf } from "../../domain/plugins/enablement.js";
import type { Revision } from "../../services/host/host-config.js";
import type { ChangeOptions, InstallFailure } from "../../services/host/installs.js";
import type { Environment } from "../../services/ports/environment.js";
import { beginChange, type Change, commit, type Needs, notesOf } from "./change.js";
import { linkedFolder, loadPathsTo } from "./configure.js";

const channelsOf = ({ manifest }: CatalogEntry): ReadonlyArray<string> => [
  ...new Set([...(manifest.channels ?? []), ...Object.keys(manifest.channelConfigs ?? {})]),
];

/** Settings go with the plugin, unless another plugin reads them too. */
const editsFor = (
  change: Change,
  revision: Revision,
  record: InstallRecord,
): Effect.Effect<ReadonlyArray<ConfigEdit>, never, Environment> =>
  Effect.gen(function* () {
    const { id } = record;
    const { plugins, diagnostics } = change.catalog;
    const { settings } = revision;
    const unlink = changeLoadPaths(settings, yield* loadPathsTo(change, revision, linkedFolder(record)), []);
    const plugin = plugins.find((each) => each.id === id);
    if (plugin && !plugin.install) return unlink;

    const others = plugins.filter((other) => other !== plugin);
    const ownOf = (namesOf: (plugin: CatalogEntry) => ReadonlyArray<string>): ReadonlyArray<string> =>
      (plugin ? namesOf(plugin) : []).filter((name) => !others.some((other) => namesOf(other).includes(name)));
    const ids = [...new Set([id, ...ownOf(({ manifest }) => idsOf(manifest))])];
    const edits = [...unlink, ...forgetPlugin(settings, ids, ownOf(channelsOf))];
    // Uninstalling must not start a copy that this one was hiding.
    if (!diagnostics.some(({ code, pluginId }) => code === "plugin_shadowed" && pluginId === id)) return edits;
    const note = `Another plugin has the id "${id}". It is disabled.`;
    return [...edits, { ...setEnabled(["plugins", "entries", id], false), note }];
  });

const inWords = (edits: ReadonlyArray<ConfigEdit>): ReadonlyArray<string> =>
  edits.flatMap(({ path, value }) => {
    if (value === undefined) return [formatPath(path)];
    return Array.isArray(value) ? [`its place in ${formatPath(path)}`] : [];
  });

export const uninstall = (
  words: ReadonlyArray<string>,
  options: ChangeOptions & { readonly dryRun?: boolean; readonly keepFiles?: boolean },
): Effect.Effect<ReadonlyArray<Removal>, InstallFailure, Needs> =>
  Effect.gen(function* () {
    const change = yield* beginChange(options);
    const { store, known } = change;
    const named = yield* Either.mapLeft(Either.all(words.map((word) => installNamed(known, word))), InstallError.from);

    let [records, revision] = [store.records, change.revision];
    const edits: ConfigEdit[] = [];
    const removals: Removal[] = [];
    for (const record of new Set(named)) {
      const own = yield* editsFor(change, revision, record);
      const { id, folder } = record;
      const keeps = folder !== undefined && options.keepFiles;
      edits.push(...own);
      revision = yield* revision.amend(applyEdits(revision.value, own));
      records = { ...withoutRecord(records, id), kept: keeps ? [...records.kept, folder] : records.kept };
      removals.push({
        pluginId: id,
        removed: ["the install record", ...(folder && !keeps ? ["its files"] : []), ...inWords(own)],
        warnings: [...notesOf(own), ...(keeps ? [`Its files stay in ${store.pathOf(folder)}.`] : [])],
      });
    }
    if (!options.dryRun) yield* commit(change, records, change.revision, edits);
    return removals;
  }).pipe(Effect.scoped);
