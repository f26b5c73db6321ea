import type { OpenClawConfig } from "../contract/values.js";
import { changedPaths, type Path, sameData } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { isNeeded, servingMode } from "../plugins/activation.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { channelsOf } from "../plugins/channels.js";
import { ownedBy, registeredBy } from "../registrations/registry.js";
import type { Registration } from "../registrations/row.js";
import type { Loaded, Snapshot } from "../registrations/snapshot.js";
import { cleanupsFor } from "../sessions/cleanups.js";
import { nearest } from "../text.js";
import { channelRules, classOf, type ReloadRule, rules, rulesIn } from "./classes.js";

/** What a generation was made from. */
export interface Basis {
  readonly plugin: CatalogEntry;
  readonly config: OpenClawConfig;
}

export type Step = { readonly load: CatalogEntry } | { readonly unload: string };

/** Where its code is, and what it is granted. No rule of the plugin's keeps a change to these from taking effect. */
const standingOf = ({
  rootDir,
  source,
  packageVersion,
  manifest,
  entry,
  enablement,
  slots,
  id,
  mcpServers,
}: CatalogEntry) => ({
  rootDir,
  source,
  packageVersion,
  manifest,
  servers: mcpServers?.map(({ name, entry }) => [name, entry]),
  grants: { ...entry, config: undefined, enabled: undefined },
  explicit: enablement.enabled && enablement.explicit,
  memory: manifest.kind === undefined ? slots.memory : slots.memory === id,
});

/** A plugin's own config and channels are hot, unless it says otherwise. */
const rulesFor = (
  { id, entryPath, manifest }: CatalogEntry,
  all: ReadonlyArray<ReloadRule>,
): ReadonlyArray<ReloadRule> => [
  ...all.filter(({ pluginId }) => pluginId === id),
  ...rules("hot", [[...entryPath, "config"].join(".")]),
  ...channelsOf(manifest).flatMap((channel) => channelRules(channel)),
];

/**
 * What brings the `tried` plugins into line with the `enabled` ones. Required plugins load first, so that a guard is in
 * force before the one that it replaces goes. The others load last, so that names and ports have been given up by then.
 */
export const planReload = (
  live: Snapshot,
  tried: ReadonlyMap<string, Basis>,
  wanted: { readonly enabled: ReadonlyArray<CatalogEntry>; readonly config: OpenClawConfig },
  forced: ReadonlyArray<string>,
): ReadonlyArray<Step> => {
  const allRules = rulesIn(live.registry);
  const changesSince = new Map<OpenClawConfig, ReadonlyArray<Path>>();
  const isOutdated = (plugin: CatalogEntry): boolean => {
    const basis = tried.get(plugin.id);
    if (!basis) return isNeeded(plugin, { for: "startup" });
    if (!sameData(standingOf(basis.plugin), standingOf(plugin))) return true;
    if (servingMode(basis.plugin) !== servingMode(plugin)) return true;
    if (basis.plugin.problem?.message !== plugin.problem?.message) return true;
    const changes = changesSince.get(basis.config) ?? changedPaths(basis.config, wanted.config);
    changesSince.set(basis.config, changes);
    // Any change may be what a plugin that failed was lacking.
    if (live.outcomes.get(plugin.id)?.status === "error") return changes.length > 0;
    const own = rulesFor(plugin, allRules);
    return changes.some((path) => classOf(path, own) === "hot");
  };

  const loads = wanted.enabled.filter((plugin) => forced.includes(plugin.id) || isOutdated(plugin));
  const enabledIds = new Set(wanted.enabled.map(({ id }) => id));
  return [
    ...loads.filter(({ required }) => required).map((load) => ({ load })),
    ...[...tried.keys()]
      .filter((id) => !enabledIds.has(id))
      .reverse()
      .map((unload) => ({ unload })),
    ...loads.filter(({ required }) => !required).map((load) => ({ load })),
  ];
};

/** Nothing for a plugin that is there, and enabled. */
export const whyNotLoadable = (plugins: ReadonlyArray<CatalogEntry>, pluginId: string): Problem | undefined => {
  const enablement = plugins.find(({ id }) => id === pluginId)?.enablement;
  if (enablement?.enabled) return undefined;
  if (enablement)
    return { code: "reload_failed", message: `It is disabled: ${enablement.reason}.`, fix: enablement.fix };
  const guess = nearest(
    pluginId,
    plugins.map(({ id }) => id),
  );
  const fix = guess ? `Did you mean "${guess}"?` : "See `chela plugins list`.";
  return { code: "plugin_not_found", message: "No plugin has this id.", fix };
};

const LASTING_METHODS = [
  "registerService",
  "registerChannel",
  "registerGatewayDiscoveryService",
  "registerRuntimeLifecycle",
  "registerAgentHarness",
];
const LASTING_WITH_CLEANUP = ["registerSessionExtension", "registerSessionSchedulerJob"];
const LASTING_HOOKS = ["gateway_start", "gateway_stop", "deactivate"];

/** Whether it is something that the host starts or stops. */
export const isLasting = ({ method, names, args }: Registration): boolean => {
  if (method === "on") return names.some((name) => LASTING_HOOKS.includes(name));
  if (LASTING_WITH_CLEANUP.includes(method)) return Boolean((args[0] as { cleanup?: unknown }).cleanup);
  return LASTING_METHODS.includes(method);
};

/** Whether a plugin may hold something, such as a port, that two generations cannot have at once. */
export const holdsResources = ({ registry, outcomes }: Snapshot, pluginId: string): boolean => {
  const outcome = outcomes.get(pluginId);
  return (
    (outcome?.status === "loaded" && !outcome.disposers.isEmpty()) || registeredBy(registry, pluginId).some(isLasting)
  );
};

/** Whether its stop undoes more than starting its services again would bring back. */
export const endsAtStop = ({ registry }: Snapshot, { owner, disposers }: Loaded): boolean =>
  !disposers.isEmpty() || cleanupsFor(ownedBy(registry, owner), { reason: "restart" }).length > 0;
