import * as Either from "effect/Either";
import type { Settings } from "../config/settings.js";
import type { OpenClawConfig } from "../contract/values.js";
import { formatIssues, getIn, isText, nestsDeeperThan, type Path } from "../data.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { decideEnablement } from "../plugins/enablement.js";
import { passes } from "../registrations/modes.js";
import { listOf, object, string } from "../shape.js";

/** What one migration did: in its own words, and as the keys that differ. */
export interface Migrated {
  readonly pluginId: string;
  readonly changes: ReadonlyArray<string>;
  readonly paths: ReadonlyArray<Path>;
}

export interface AutoEnabled {
  readonly pluginId: string;
  readonly reasons: ReadonlyArray<string>;
}

/**
 * The plugin is off for no reason but that nobody turned it on. Whoever can write to the workspace can put a plugin
 * there, so such a plugin must at least have an entry in the config.
 */
export const mayEnableItself = (plugin: CatalogEntry, settings: Settings): boolean =>
  !plugin.enablement.enabled &&
  plugin.entry.enabled === undefined &&
  (plugin.origin !== "workspace" || getIn(settings, plugin.entryPath) !== undefined) &&
  decideEnablement(plugin, { enabled: true }, { settings, slots: plugin.slots, configuredProviders: [], platform: "" })
    .enabled;

/** Whether the plugin has a setup module that may be run. */
export const takesPartInSetup = (plugin: CatalogEntry, settings: Settings): boolean =>
  !plugin.problem &&
  "files" in plugin.code &&
  passes["setup-module"].entries(plugin.code.files, plugin.manifest).length > 0 &&
  (plugin.enablement.enabled || mayEnableItself(plugin, settings));

const MAX_CONFIG_DEPTH = 64;

const migrationShape = object({ changes: listOf(string), config: object() });

/** A migration's answer, or what is wrong with it. One that names no change is ignored, whatever its config. */
export const readMigration = (
  answer: unknown,
): Either.Either<{ readonly config: OpenClawConfig; readonly changes: ReadonlyArray<string> } | undefined, string> => {
  if (answer === undefined || answer === null || getIn(answer, ["changes", "length"]) === 0) {
    return Either.right(undefined);
  }
  const issue = migrationShape(answer);
  if (issue) return Either.left(formatIssues([issue], ["result"]));
  const { config, changes } = answer as { config: OpenClawConfig; changes: string[] };
  return nestsDeeperThan(config, MAX_CONFIG_DEPTH)
    ? Either.left(`its config contains itself, or nests more than ${MAX_CONFIG_DEPTH} deep`)
    : Either.right({ config, changes });
};

/** A probe's reasons, or what is wrong with its answer. */
export const readReasons = (answer: unknown): Either.Either<ReadonlyArray<string>, string> => {
  const reasons: ReadonlyArray<unknown> = [answer || []].flat();
  return reasons.every((reason) => typeof reason === "string")
    ? Either.right(reasons.filter(isText).map((reason) => reason.trim()))
    : Either.left("it must give a reason, a list of reasons, or null");
};
