/** Whether a plugin's manifest, package and code agree, and would load. */
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { locatedMessage, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { checkEntryId } from "../../domain/plugins/entry.js";
import { Inspector } from "../../services/plugins/inspector.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import type { PluginFolder } from "../discovery/entry-files.js";
import { readPluginPackage } from "../discovery/plugin-package.js";
import { staleFiles, staleness } from "./generated-files.js";
import { readEntry } from "./read-entry.js";

export interface Validation {
  /** Nothing if the manifest cannot be read. */
  readonly pluginId: string | undefined;
  readonly errors: ReadonlyArray<Problem>;
  readonly warnings: ReadonlyArray<Problem>;
}

/** These turn on the config, or on Chela, and are no fault of the plugin's. */
const NOT_ITS_FAULT: ReadonlyArray<Problem["code"]> = [
  "plugin_config_invalid",
  "plugin_dependency_missing",
  "registration_not_granted",
];

/** A host warns of these and goes on, without a part of the plugin. */
const LOSES_A_PART: ReadonlyArray<Problem["code"]> = ["manifest_invalid", "hook_unknown"];

const notRegistered = (problem: Problem): Problem => ({
  code: problem.code,
  message: `Its registrations were not checked, since it needs settings: ${problem.message}`,
  fix: 'Check them with "chela plugins check --plugin-config".',
});

const entryFaults = (folder: PluginFolder, plugin: CatalogEntry, asked: string | undefined) =>
  Effect.match(readEntry(folder, asked), {
    onFailure: (problem): ReadonlyArray<Problem | undefined> => [problem],
    onSuccess: ({ id, metadata, named, read, staleBuild }) => {
      const file = join(folder.root, read);
      const otherId = checkEntryId({ definition: { id: id as string }, register() {}, legacy: false }, plugin, file);
      const stale = metadata ? staleFiles(folder, named, metadata) : Either.right([]);
      return [
        otherId && { ...otherId, location: { file } },
        ...Either.match(stale, { onLeft: (problem) => [problem], onRight: (files) => files.map(staleness) }),
        staleBuild,
      ];
    },
  });

/** Runs on a host that has only this plugin. `asked` is an entry to check in place of the package's. */
export const validate = (folder: PluginFolder, asked: string | undefined) =>
  Effect.gen(function* () {
    const plugin = (yield* PluginCatalog).plugins[0] as CatalogEntry;
    const pluginId = plugin.locateInManifest || plugin.bundle ? plugin.id : undefined;
    // As an install finds it, with its built entries.
    const shipped = asked ? undefined : readPluginPackage({ ...folder, prefersSource: false }, true).problem;
    const ofEntry = plugin.problem || plugin.bundle ? [] : yield* entryFaults(folder, plugin, asked);

    const inspector = yield* Inspector;
    const snapshot = yield* (yield* RegistrationModes).snapshot("discovery");
    const report = yield* inspector.describe(snapshot, [...snapshot.diagnostics(), ...(yield* inspector.checkSkills)]);
    const said = report.diagnostics.filter((one) => one.pluginId === plugin.id && one.code !== "registration_inactive");
    const faults = said.filter(
      ({ level, code }) => (level === "error" || LOSES_A_PART.includes(code)) && !NOT_ITS_FAULT.includes(code),
    );

    const errors = [plugin.problem, shipped, ...ofEntry, ...faults].filter((problem) => problem !== undefined);
    return {
      pluginId,
      errors: [...new Map(errors.map((problem) => [locatedMessage(problem), problem])).values()],
      warnings: said
        .filter((one) => !faults.includes(one))
        .map((one) => (one.code === "plugin_config_invalid" ? notRegistered(one) : one)),
    } satisfies Validation;
  });
