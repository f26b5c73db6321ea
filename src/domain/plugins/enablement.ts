import type { PluginEntry, Settings } from "../config/settings.js";
import type { PluginKind } from "../contract/api.js";
import { formatPath, getIn } from "../data.js";
import type { Candidate } from "./candidate.js";
import { kindsOf, type Manifest } from "./manifest.js";

export type Enablement =
  /** `explicit`: the user chose it. Only then may it register a trusted policy or middleware. */
  | { readonly enabled: true; readonly explicit: boolean; readonly reason: string }
  | { readonly enabled: false; readonly reason: string; readonly fix: string };

export interface Slots {
  readonly memory: string;
  readonly contextEngine: string;
}

type Subject = Pick<Candidate, "manifest" | "origin" | "handedIn">;

export const idsOf = (manifest: Manifest): ReadonlyArray<string> => [manifest.id, ...(manifest.legacyPluginIds ?? [])];

/** The config key of one of a plugin's settings. */
export const entryKey = (id: string, ...path: ReadonlyArray<string>): string =>
  formatPath(["plugins", "entries", id, ...path]);

/** A plugin that was handed in takes the slot of its kind, unless the config gives that slot away. */
export const slotsOf = (settings: Settings, candidates: ReadonlyArray<Subject>): Slots => {
  const handedIn = (kind: PluginKind): string | undefined =>
    candidates.find((plugin) => plugin.handedIn && kindsOf(plugin.manifest.kind).includes(kind))?.manifest.id;
  return {
    memory: settings.plugins?.slots?.memory ?? handedIn("memory") ?? "memory-core",
    contextEngine: settings.plugins?.slots?.contextEngine ?? handedIn("context-engine") ?? "legacy",
  };
};

type Off = Extract<Enablement, { enabled: false }>;

const off = (reason: string, fix: string): Off => ({ enabled: false, reason, fix });
const on = (reason: string, explicit: boolean): Enablement => ({ enabled: true, explicit, reason });

/** A plugin whose only kind is `memory` runs only in the memory slot. */
export const lostMemorySlot = (id: string, kinds: ReadonlyArray<PluginKind>, slot: string): Off | undefined =>
  kinds.length === 1 && kinds[0] === "memory" && slot !== id
    ? off(`the memory slot is set to "${slot}"`, `Set plugins.slots.memory to "${id}".`)
    : undefined;

export interface Surroundings {
  readonly settings: Settings;
  readonly slots: Slots;
  /** The names under `models.providers`. */
  readonly configuredProviders: ReadonlyArray<string>;
  readonly platform: string;
  readonly variables?: Readonly<Record<string, string | undefined>>;
}

/** The first rule that applies decides. */
export const decideEnablement = (
  { manifest, origin, handedIn }: Subject,
  entry: PluginEntry,
  { settings, slots, configuredProviders, platform }: Surroundings,
): Enablement => {
  const { id } = manifest;
  const { enabled, allow = [], deny = [] } = settings.plugins ?? {};
  const listed = (list: ReadonlyArray<string>): boolean => list.some((name) => idsOf(manifest).includes(name.trim()));
  const enableIt = `Set ${entryKey(id, "enabled")} to true.`;
  const bundled = origin === "bundled";

  if (enabled === false) return off("plugins.enabled is false", "Set plugins.enabled to true.");
  if (listed(deny)) return off("it is in plugins.deny", `Take "${id}" out of plugins.deny.`);
  if (entry.enabled === false) return off(`${entryKey(id, "enabled")} is false`, enableIt);
  if (origin === "workspace" && !listed(allow) && !entry.enabled && !listed([slots.contextEngine])) {
    return off("workspace plugins are off by default", enableIt);
  }
  if (listed([slots.memory, slots.contextEngine])) return on("selected by a slot", true);
  const outOfSlot = lostMemorySlot(id, kindsOf(manifest.kind), slots.memory);
  if (outOfSlot) return outOfSlot;
  if (bundled && manifest.channels?.some((channel) => getIn(settings.channels, [channel, "enabled"]) === true)) {
    return on("its channel is enabled", true);
  }
  if (allow.length > 0 && !listed(allow)) return off("it is not in plugins.allow", `Add "${id}" to plugins.allow.`);
  if (entry.enabled) return on("enabled in config", true);
  if (handedIn) return on("handed to the host", true);
  if (!bundled) return listed(allow) ? on("in plugins.allow", true) : on("on by default", false);
  if (manifest.autoEnableWhenConfiguredProviders?.some((provider) => configuredProviders.includes(provider))) {
    return on("its provider is configured", false);
  }
  return manifest.enabledByDefault || manifest.enabledByDefaultOnPlatforms?.includes(platform)
    ? on("bundled, and on by default", false)
    : off("bundled, and off by default", enableIt);
};
