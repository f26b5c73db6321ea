import {
  type MemoryPluginCapability,
  type OpenClawConfig,
  parseNonNegativeByteSize,
} from "openclaw/plugin-sdk/memory-core-host-runtime-core";
import { listMemoryHostPublicArtifacts } from "openclaw/plugin-sdk/memory-host-core";
import type { Agents } from "./agents.js";

type Capability = Required<MemoryPluginCapability>;

const promptBuilder: Capability["promptBuilder"] = ({ availableTools, citationsMode }) => {
  const lines = [
    availableTools.has("memory_search") &&
      "You have notes from earlier sessions. When a question turns on past work, decisions, people, dates or preferences, call memory_search first. If it finds nothing, say that you looked.",
    availableTools.has("memory_get") &&
      "To read more of a note, call memory_get with its path and the lines that you need.",
  ].filter((line) => line !== false);
  const citing =
    citationsMode === "off"
      ? "Do not name notes' paths or lines unless you are asked to."
      : "Name a note as path#line where that helps the user to check.";
  return lines.length > 0 ? ["## Memory", ...lines, citing, ""] : [];
};

/** As YYYY-MM-DD. A zone that is not known counts as the machine's. */
const dayOf = (nowMs: number, timeZone?: string): string => {
  try {
    return new Date(nowMs).toLocaleDateString("sv", { timeZone });
  } catch {
    return new Date(nowMs).toLocaleDateString("sv");
  }
};

const flushPlanResolver: Capability["flushPlanResolver"] = ({ cfg, nowMs = Date.now() } = {}) => {
  const { compaction, userTimezone } = cfg?.agents?.defaults ?? {};
  const flush = compaction?.memoryFlush ?? {};
  if (flush.enabled === false) return null;
  const day = dayOf(nowMs, userTimezone);
  const relativePath = `memory/${day}.md`;
  return {
    softThresholdTokens: flush.softThresholdTokens ?? 4_000,
    forceFlushTranscriptBytes: parseNonNegativeByteSize(flush.forceFlushTranscriptBytes) ?? 2 * 1024 * 1024,
    reserveTokensFloor: compaction?.reserveTokensFloor ?? 20_000,
    prompt:
      flush.prompt?.replaceAll("YYYY-MM-DD", day) ??
      `This conversation is about to be shortened. Add what is worth keeping, such as decisions, facts and open tasks, to the end of ${relativePath}. Change no other file. Then answer NO_REPLY.`,
    systemPrompt:
      flush.systemPrompt?.replaceAll("YYYY-MM-DD", day) ?? "This turn only saves notes. The user does not see it.",
    relativePath,
    ...(flush.model && { model: flush.model }),
  };
};

export const capabilityOf = (agents: Agents): Capability => ({
  promptBuilder,
  flushPlanResolver,
  runtime: {
    getMemorySearchManager: async ({ agentId }) => {
      const manager = agents.managerOf(agentId);
      return manager ? { manager } : { manager: null, error: "Memory search is turned off for this agent." };
    },
    resolveMemoryBackendConfig: ({ cfg }: { cfg?: OpenClawConfig }) => ({
      backend: "builtin",
      citations: cfg?.memory?.citations ?? "auto",
    }),
    closeMemorySearchManager: ({ agentId }: { agentId: string }) => agents.close(agentId),
    closeAllMemorySearchManagers: () => agents.close(),
  },
  publicArtifacts: { listArtifacts: listMemoryHostPublicArtifacts },
});
