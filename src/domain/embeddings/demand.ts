import type { Roster } from "../config/agents.js";
import type { Settings } from "../config/settings.js";

export const DEFAULT_MEMORY_PLUGIN = "memory-core";

/** What the config says of whether the bundled memory plugin is wanted. */
export interface MemoryDemand {
  /** It is named, if only to be turned off; or it has the slot, and there are settings for it. */
  readonly named: boolean;
  /** If it is not named, it is wanted for a note in one of these. There are none where the config keeps it out. */
  readonly workspaces: ReadonlyArray<string>;
}

export const memoryDemandOf = (
  { plugins = {}, memory, agents }: Settings,
  roster: Roster,
  workspaceOf: (agentId: string) => string,
): MemoryDemand => {
  const { enabled, slots, entries = {}, allow = [], deny = [] } = plugins;
  const isFree = enabled !== false && slots?.memory === undefined;
  const scopes = [agents?.defaults, ...roster.agents.values()];
  const hasSettings = Boolean(memory?.search) || scopes.some((scope) => scope?.memorySearch ?? scope?.memory?.search);
  const names = [slots?.memory ?? "", ...Object.keys(entries), ...allow, ...deny];
  return {
    named: names.some((name) => name.trim() === DEFAULT_MEMORY_PLUGIN) || (isFree && hasSettings),
    workspaces:
      isFree && allow.length === 0 ? [...new Set([roster.defaultId, ...roster.agents.keys()])].map(workspaceOf) : [],
  };
};

/** The way to get a memory tool that a host lacks. */
export const memoryToolFix = (name: string): string | undefined =>
  name === "memory_search" || name === "memory_get"
    ? `Put a note in the workspace and reload, or run "chela plugins enable ${DEFAULT_MEMORY_PLUGIN}". Also check plugins.slots.memory and memory.search.enabled.`
    : undefined;
