import * as Either from "effect/Either";
import { PluginEntry } from "../config/settings.js";
import { formatIssues, formatPath, getIn, type Path } from "../data.js";
import { decode } from "../decode.js";
import { about, type Diagnostic, type Location, type Problem } from "../diagnostics/diagnostic.js";
import { nearest } from "../text.js";
import { type Candidate, settleIds } from "./candidate.js";
import { channelsOf, hasChannelInUse } from "./channels.js";
import { decideEnablement, type Enablement, idsOf, type Slots, type Surroundings, slotsOf } from "./enablement.js";
import { declared } from "./manifest.js";

/** A candidate, and all that the config says of it. */
export interface CatalogEntry extends Candidate {
  readonly id: string;
  readonly entry: PluginEntry;
  /** Where `entry` stands in the config. It may be under an id that the plugin used to have. */
  readonly entryPath: Path;
  readonly enablement: Enablement;
  /** If it is enabled and cannot serve, nothing does. */
  readonly required: boolean;
  readonly slots: Slots;
  /** One of its channels is configured, and not disabled. */
  readonly channelInUse: boolean;
  /** It is loaded so that its channels' sections can be mended, so they are not judged. */
  readonly isBeingSetUp?: true;
}

export interface Catalog {
  /** In load order. */
  readonly plugins: ReadonlyArray<CatalogEntry>;
  readonly diagnostics: ReadonlyArray<Diagnostic>;
}

type Locate = (path: Path) => Location | undefined;

const judge = (candidate: Candidate, surroundings: Surroundings, locate: Locate): CatalogEntry => {
  const { manifest } = candidate;
  const entries = surroundings.settings.plugins?.entries;
  const key = idsOf(manifest).find((id) => getIn(entries, [id]) !== undefined) ?? manifest.id;
  const entryPath = ["plugins", "entries", key];
  const written = getIn(entries, [key]) ?? {};
  const decoded = decode(PluginEntry, written);
  // A broken entry still says whether its plugin is wanted, and errs towards required.
  const entry = Either.getOrElse(decoded, (): PluginEntry => {
    const required = getIn(written, ["required"]);
    return {
      enabled: getIn(written, ["enabled"]) !== false,
      ...(required !== undefined && { required: required !== false }),
    };
  });
  const entryProblem = Either.match(decoded, {
    onRight: () => undefined,
    onLeft: (issues): Problem => ({
      code: "config_invalid",
      message: `${formatIssues(issues, entryPath)}.`,
      fix: "Correct the plugin's entry in the config.",
      location: locate([...entryPath, ...(issues[0]?.path ?? [])]),
    }),
  });
  return {
    ...candidate,
    id: manifest.id,
    entry,
    entryPath,
    problem: candidate.problem ?? entryProblem,
    enablement: decideEnablement(candidate, entry, surroundings),
    required: entry.required ?? Boolean(declared(manifest, "trustedToolPolicies")?.length),
    slots: surroundings.slots,
    channelInUse: hasChannelInUse(candidate, surroundings),
  };
};

/** Keys under `channels` that are not channels. */
const CHANNEL_SETTINGS = ["defaults", "modelByChannel"];

const unknownNames = (
  plugins: ReadonlyArray<CatalogEntry>,
  { settings }: Surroundings,
  locate: Locate,
): ReadonlyArray<Diagnostic> => {
  const ids = new Set(plugins.flatMap((plugin) => idsOf(plugin.manifest)));
  const channels = new Set(plugins.flatMap(({ manifest }) => channelsOf(manifest)));
  const unknown = (level: Diagnostic["level"], path: Path, name: string, known: Set<string>): Diagnostic[] => {
    if (known.has(name.trim())) return [];
    const guess = nearest(name, known);
    return [
      {
        level,
        code: "config_unknown_id",
        message: `${formatPath(path)} names "${name}", which no plugin provides.`,
        fix: guess ? `Did you mean "${guess}"?` : "Add the plugin to plugins.load.paths, or remove the key.",
        location: locate(path),
      },
    ];
  };
  const { entries = {}, slots } = settings.plugins ?? {};
  const memory = slots?.memory ?? "none";
  return [
    ...Object.keys(entries).flatMap((id) => unknown("warn", ["plugins", "entries", id], id, ids)),
    ...(["allow", "deny"] as const).flatMap((list) =>
      (settings.plugins?.[list] ?? []).flatMap((id, index) => unknown("warn", ["plugins", list, index], id, ids)),
    ),
    ...(memory === "none" ? [] : unknown("error", ["plugins", "slots", "memory"], memory, ids)),
    ...Object.keys(settings.channels ?? {})
      .filter((id) => !CHANNEL_SETTINGS.includes(id))
      .flatMap((id) => unknown("error", ["channels", id], id, channels)),
  ];
};

/** Decides which of the candidates run, and says what is amiss, from manifests and config alone. */
export const buildCatalog = (
  candidates: ReadonlyArray<Candidate>,
  around: Omit<Surroundings, "slots">,
  locate: Locate,
): Catalog => {
  const { kept, shadowed } = settleIds(candidates);
  const surroundings = { ...around, slots: slotsOf(around.settings, kept) };
  const plugins = kept.map((candidate) => judge(candidate, surroundings, locate));
  const enabled = plugins.filter((plugin) => plugin.enablement.enabled);
  const enabledIds = new Set(enabled.flatMap((plugin) => idsOf(plugin.manifest)));
  return {
    plugins,
    diagnostics: [
      ...plugins.flatMap((plugin) =>
        plugin.problem ? [about(plugin, plugin.enablement.enabled ? "error" : "warn", plugin.problem)] : [],
      ),
      ...shadowed.map(({ loser, winner }) =>
        about({ id: loser.manifest.id, source: loser.source }, "warn", {
          code: "plugin_shadowed",
          message: `The ${loser.origin} plugin at ${loser.source} is not loaded: the ${winner.origin} plugin at ${winner.source} has its id.`,
          fix: "Remove one of the two.",
        }),
      ),
      ...enabled.flatMap((plugin) => [
        ...plugin.warnings.map((warning) => about(plugin, "warn", warning)),
        ...(plugin.manifest.requiresPlugins ?? [])
          .filter((id) => !enabledIds.has(id))
          .map((id) =>
            about(plugin, "warn", {
              code: "plugin_dependency_missing",
              message: `It needs the plugin "${id}", which is missing or disabled.`,
              fix: `Add and enable "${id}".`,
            }),
          ),
      ]),
      ...unknownNames(plugins, surroundings, locate),
    ],
  };
};

/** Plugins that the config calls required, but that are not there to load. A plugin's own `enabled: false` is obeyed. */
export const absentRequired = (
  plugins: ReadonlyArray<CatalogEntry>,
  entries: Readonly<Record<string, unknown>>,
): ReadonlyArray<Problem & { readonly pluginId: string }> =>
  Object.entries(entries)
    .filter(([, entry]) => getIn(entry, ["required"]) && getIn(entry, ["enabled"]) !== false)
    .flatMap(([pluginId]) => {
      const enablement = plugins.find((plugin) => idsOf(plugin.manifest).includes(pluginId))?.enablement;
      if (enablement?.enabled) return [];
      const message = enablement ? `It is disabled: ${enablement.reason}.` : "It was not found.";
      return [
        { pluginId, code: "plugin_required", message, fix: enablement?.fix ?? "Add its folder to plugins.load.paths." },
      ];
    });
