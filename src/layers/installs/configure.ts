import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { formatPath, startsWith } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";
import {
  allowPlugin,
  applyEdits,
  type ConfigEdit,
  changeLoadPaths,
  setEnabled,
  takeSlots,
} from "../../domain/installs/config-edits.js";
import { InstallError } from "../../domain/installs/errors.js";
import { type InstallRecord, isLink } from "../../domain/installs/records.js";
import type { StagedPackage } from "../../domain/installs/source.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { buildCatalog, type CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Revision } from "../../services/host/host-config.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Environment } from "../../services/ports/environment.js";
import { type Change, type Needs, notesOf } from "./change.js";

/** What the config says of one plugin, and must come to say. */

/** A plugin as it would stand after the edits. Only a bundled one's standing turns on the platform or on providers. */
export const standing = (
  candidate: Candidate,
  revision: Revision,
  edits: ReadonlyArray<ConfigEdit>,
): Effect.Effect<CatalogEntry, ConfigError> =>
  Effect.map(revision.amend(applyEdits(revision.value, edits)), ({ settings, locate }) => {
    const { plugins } = buildCatalog([candidate], { settings, configuredProviders: [], platform: "" }, locate);
    return plugins[0] as CatalogEntry;
  });

/** Why the plugin could not load with its config, as far as can be told without running it. */
export const configFault = (plugin: CatalogEntry): Effect.Effect<Problem | undefined, never, PluginCatalog> =>
  Effect.flatMap(PluginCatalog, ({ configOf }) =>
    Effect.map(Effect.option(Effect.flip(configOf(plugin))), Option.getOrUndefined),
  );

export const willNotLoad = (id: string, { message, fix }: Problem): string =>
  `"${id}" will not load as it is configured: ${message} ${fix}`;

/** The entries of `plugins.load.paths` that lead to this very folder. */
export const loadPathsTo = (
  { store }: Change,
  { settings }: Revision,
  folder: string | undefined,
): Effect.Effect<ReadonlyArray<string>, never, Environment> =>
  Effect.map(Environment, ({ resolvePath, configDir }) =>
    (settings.plugins?.load?.paths ?? []).filter((path) => store.realPath(resolvePath(configDir, path)) === folder),
  );

export const linkedFolder = (record: InstallRecord | undefined): string | undefined =>
  record && isLink(record) ? record.sourcePath : undefined;

/** The operator's config stands in the way, and neither the plugin's migrations nor a variable could explain it. */
const isCertain = (fault: Problem, plugin: CatalogEntry, { unresolved }: Revision): boolean =>
  fault.code === "plugin_config_invalid" &&
  !("files" in plugin.code && plugin.code.files.setupModule) &&
  !unresolved.some(({ path }) => startsWith(path, plugin.entryPath));

interface Plan {
  readonly plugin: CatalogEntry;
  readonly edits: ReadonlyArray<ConfigEdit>;
  readonly warnings: ReadonlyArray<string>;
}

/** A new plugin is allowed and enabled. One that replaces an install is left as on or off as that was. */
export const planConfig = (
  change: Change,
  revision: Revision,
  { candidate, folder, packageDir }: StagedPackage,
): Effect.Effect<Plan, InstallError | ConfigError, Needs> =>
  Effect.gen(function* () {
    const { settings } = revision;
    const { manifest } = candidate;
    const { id } = manifest;
    const previous = change.known.records.find((record) => record.id === id);
    const oldLink = linkedFolder(previous);
    const listed = yield* loadPathsTo(change, revision, packageDir);
    const edits = [
      ...changeLoadPaths(
        settings,
        oldLink === packageDir ? [] : yield* loadPathsTo(change, revision, oldLink),
        folder || listed.length > 0 ? [] : [packageDir],
      ),
    ];

    const asFound = yield* standing(candidate, revision, []);
    const { entry, entryPath } = asFound;
    const fault = yield* configFault(asFound);
    const unconfigured = !previous && entry.config === undefined && fault?.code === "plugin_config_invalid";
    if (fault?.code === "manifest_invalid") return yield* InstallError.from(fault);
    if (fault && !unconfigured && entry.enabled !== false && isCertain(fault, asFound, revision)) {
      const message = `The config does not suit this release of "${id}": ${fault.message}`;
      return yield* InstallError.from({ ...fault, message, fix: `${fault.fix} Or disable the plugin first.` });
    }

    const waits = unconfigured && entry.enabled === undefined;
    if (!previous) edits.push(...allowPlugin(settings, manifest));
    if (waits) edits.push(setEnabled(entryPath, false));
    else if (!previous && entry.enabled !== false) {
      edits.push(setEnabled(entryPath, true), ...takeSlots(settings, manifest));
    }

    const plugin = yield* standing(candidate, revision, edits);
    const { enablement } = plugin;
    const warnings = [...notesOf(edits)];
    if (fault && waits) {
      const key = formatPath([...entryPath, "config"]);
      warnings.push(`It stays disabled: ${fault.message} Fill in ${key}, then run "chela plugins enable ${id}".`);
    } else if (!enablement.enabled) warnings.push(`It is disabled: ${enablement.reason}. ${enablement.fix}`);
    else if (fault) warnings.push(willNotLoad(id, fault));

    const rival = change.catalog.plugins.find((other) => other.id === id && !other.install);
    if (rival?.origin === "config" && rival.rootDir !== packageDir) {
      warnings.push(`The plugin at ${rival.source} has the same id, and is loaded in its place.`);
    }
    const missing = (candidate.dependencies?.() ?? []).filter(({ installed }) => !installed).map(({ name }) => name);
    if (!folder && missing.length > 0) warnings.push(`Run "npm install" in it: it lacks ${missing.join(", ")}.`);
    return { plugin, edits, warnings };
  });
