import type { Settings } from "../config/settings.js";
import { chosenEngine } from "../context/slot.js";
import { isNeeded, servingMode } from "../plugins/activation.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { channelsOf } from "../plugins/channels.js";
import { declared } from "../plugins/manifest.js";
import { methods, rowFor } from "../registrations/table.js";
import type { PluginReport } from "./plugin-report.js";

/** What it takes, beside a plugin's record, to say why it does something or nothing. */
export interface PluginActivity {
  /** How many of its registrations are in use. */
  readonly active: number;
  /** It gives skills or MCP servers, which need none of its code. */
  readonly hasContent: boolean;
  /** For a plugin that waits: what would load it, in words. If the list is empty, nothing will. */
  readonly waitsFor?: ReadonlyArray<string>;
  /** Only its setup entry is loaded, since none of these channels is in use. */
  readonly idleChannels?: ReadonlyArray<string>;
  /** Its manifest names tools, and its code registered none. */
  readonly lacksTools?: true;
  /** Its context engines, if the slot names none of them. */
  readonly unchosenEngines?: ReadonlyArray<string>;
}

const triggersOf = (plugin: CatalogEntry): ReadonlyArray<string> => {
  const { manifest } = plugin;
  // Every plugin is asked for a compaction provider under its own id, which promises nothing.
  const promising = methods.filter((method) => method !== "registerCompactionProvider");
  const providers = new Set(promising.flatMap((method) => rowFor(method).offeredBy?.(manifest) ?? []));
  const tools = declared(manifest, "tools") ?? [];
  return [
    isNeeded(plugin, { for: "hooks" }) && "any tool is called",
    isNeeded(plugin, { for: "tool-list" }) &&
      `tools are listed${tools.length > 0 ? ` or ${tools.length > 3 ? "one of its own" : tools.join(" or ")} is called` : ""}`,
    isNeeded(plugin, { for: "command" }) && "one of its commands is sent",
    ...channelsOf(manifest).map((id) => `the channel ${id} is in use`),
    ...[...providers].map((id) => `the provider ${id} is wanted`),
  ].filter((words) => words !== false);
};

export const activityOf = (
  { plugin: record, registrations }: PluginReport,
  plugins: ReadonlyArray<CatalogEntry>,
  settings: Settings,
): PluginActivity => {
  const plugin = plugins.find(({ id }) => id === record.id);
  const active = registrations.filter((registration) => registration.active).length;
  if (!plugin) return { active, hasContent: false };
  const engines = record.imported ? (record.contextEngineIds ?? []) : [];
  const promisesTools = record.imported && Boolean(declared(plugin.manifest, "tools")?.length);
  return {
    active,
    hasContent: Boolean(
      plugin.manifest.skills?.length || plugin.mcpServers?.length || plugin.bundle?.capabilities.length,
    ),
    ...(record.status === "loaded" && !record.imported && !plugin.bundle && { waitsFor: triggersOf(plugin) }),
    ...(record.imported && servingMode(plugin) === "setup-only" && { idleChannels: channelsOf(plugin.manifest) }),
    ...(promisesTools && !registrations.some(({ method }) => method === "registerTool") && { lacksTools: true }),
    ...(engines.length > 0 && !engines.includes(chosenEngine(settings, plugins) ?? "") && { unchosenEngines: engines }),
  };
};
