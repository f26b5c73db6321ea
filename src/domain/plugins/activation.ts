import { commandKey } from "../chat/matching.js";
import type { CatalogEntry } from "./catalog.js";
import { mayGuard } from "./guards.js";
import { declared } from "./manifest.js";

/** What the host is about to do, and so which waiting plugins it must load first. */
export type Need =
  | { readonly for: "startup" | "hooks" | "tool-list" }
  | { readonly for: "tool-call"; readonly toolName: string }
  /** The id is in lower case. */
  | { readonly for: "worker-provider" | "channel"; readonly id: string }
  /** Without a name, every chat command. */
  | { readonly for: "command"; readonly name?: string };

const offersCommand = ({ manifest: { activation, commandAliases = [] } }: CatalogEntry, wanted?: string): boolean =>
  [...(activation?.onCommands ?? []), ...commandAliases]
    .map((entry) => (typeof entry === "string" ? entry : (entry.name ?? "")))
    .some((name) => commandKey(name) === commandKey(wanted ?? name));

const offersTool = ({ manifest }: CatalogEntry, wanted: (name: string) => boolean): boolean =>
  declared(manifest, "tools")?.some(wanted) ?? Boolean(manifest.activation?.onCapabilities?.includes("tool"));

/** A plugin waits only if its manifest says `onStartup: false`, it is not called required, and no channel needs it. */
export const isNeeded = (plugin: CatalogEntry, need: Need): boolean => {
  switch (need.for) {
    case "startup":
      return plugin.manifest.activation?.onStartup !== false || plugin.entry.required === true || plugin.channelInUse;
    case "hooks":
      return mayGuard(plugin);
    case "command":
      return offersCommand(plugin, need.name);
    case "worker-provider":
      return declared(plugin.manifest, "workerProviders")?.some((id) => id.toLowerCase() === need.id) ?? false;
    case "channel":
      return plugin.manifest.channels?.some((id) => id.toLowerCase() === need.id) ?? false;
    case "tool-list":
      return offersTool(plugin, () => true) || Boolean(plugin.mcpServers?.length);
    case "tool-call":
      return mayGuard(plugin) || offersTool(plugin, (name) => name.toLowerCase() === need.toolName.toLowerCase());
  }
};
