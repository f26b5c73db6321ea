import { commandKey } from "../chat/matching.js";
import type { Method } from "../registrations/row.js";
import { rowFor } from "../registrations/table.js";
import type { CatalogEntry } from "./catalog.js";
import { channelsOf } from "./channels.js";
import { mayGuard } from "./guards.js";
import { declared } from "./manifest.js";

/** What the host is about to do, and so which waiting plugins it must load first. */
export type Need =
  | { readonly for: "startup" | "hooks" | "tool-list" }
  | { readonly for: "tool-call"; readonly toolName: string }
  /** The id is in lower case. */
  | { readonly for: "channel"; readonly id: string }
  /** What a method registers, by its id in lower case. Without one, all that manifests promise. */
  | { readonly for: "provider"; readonly method: Method; readonly id?: string }
  /** Without a name, every chat command. */
  | { readonly for: "command"; readonly name?: string };

const offersCommand = ({ manifest: { activation, commandAliases = [] } }: CatalogEntry, wanted?: string): boolean =>
  [...(activation?.onCommands ?? []), ...commandAliases]
    .map((entry) => (typeof entry === "string" ? entry : (entry.name ?? "")))
    .some((name) => commandKey(name) === commandKey(wanted ?? name));

const offersTool = ({ manifest }: CatalogEntry, wanted: (name: string) => boolean): boolean =>
  declared(manifest, "tools")?.some(wanted) ?? Boolean(manifest.activation?.onCapabilities?.includes("tool"));

/**
 * The mode in which a host that stays up loads a plugin. A setup entry stands in for the full one while no channel is in
 * use, and `early`, before the gateway listens, where the package asks for that. One that may guard calls never does.
 */
export const servingMode = (plugin: CatalogEntry, early = false): "full" | "setup-only" | "setup-runtime" => {
  const hasSetupEntry = "files" in plugin.code && plugin.code.files.setup && channelsOf(plugin.manifest).length > 0;
  if (!hasSetupEntry || plugin.required || plugin.manifest.kind !== undefined || mayGuard(plugin)) return "full";
  if (!plugin.channelInUse) return "setup-only";
  return early && plugin.defersFullLoad ? "setup-runtime" : "full";
};

/** A plugin waits only if its manifest says `onStartup: false`, it is not called required, and no channel needs it. */
export const isNeeded = (plugin: CatalogEntry, need: Need): boolean => {
  switch (need.for) {
    case "startup":
      return plugin.manifest.activation?.onStartup !== false || plugin.entry.required === true || plugin.channelInUse;
    case "hooks":
      return mayGuard(plugin);
    case "command":
      return offersCommand(plugin, need.name);
    case "provider":
      return (rowFor(need.method).offeredBy?.(plugin.manifest) ?? []).some(
        (id) => need.id === undefined || id.trim().toLowerCase() === need.id,
      );
    case "channel":
      return channelsOf(plugin.manifest).some((id) => id.toLowerCase() === need.id);
    case "tool-list":
      return offersTool(plugin, () => true) || Boolean(plugin.mcpServers?.length);
    case "tool-call":
      return mayGuard(plugin) || offersTool(plugin, (name) => name.toLowerCase() === need.toolName.toLowerCase());
  }
};
