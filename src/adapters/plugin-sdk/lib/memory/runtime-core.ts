/** What a memory plugin reads of the host, and of the other plugins that add to memory. */
import type {
  MemoryCapability,
  MemoryCorpusSupplementRegistration,
  MemoryPromptParams,
  MemoryPublicArtifact,
} from "../../../../domain/contract/memory.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getRuntimeConfig } from "../../runtime-config-snapshot.js";
import { requireHost } from "../require-host.js";

export type {
  MemoryCapability as MemoryPluginCapability,
  MemoryCitationsMode,
  MemoryCorpusGetResult,
  MemoryCorpusSearchResult,
  MemoryCorpusSupplement,
  MemoryCorpusSupplementRegistration,
  MemoryFlushPlan,
  MemoryFlushPlanResolver,
  MemoryPromptBuilder as MemoryPromptSectionBuilder,
  MemoryPublicArtifact as MemoryPluginPublicArtifact,
  MemoryPublicArtifactsProvider as MemoryPluginPublicArtifactsProvider,
  MemoryRuntime as MemoryPluginRuntime,
} from "../../../../domain/contract/memory.js";
export { SILENT_REPLY_TOKEN } from "../../../../domain/messaging/tokens.js";
export { resolveDefaultAgentId } from "../../agent-scope-runtime.js";
export { resolveStateDir } from "../../state-paths.js";
export { jsonResult } from "../../tool-results.js";
export { asNonArrayRecord as asToolParamsRecord } from "../coerce/records.js";
export { emptyPluginConfigSchema } from "../config-schema/plugin.js";
export { parseAgentSessionKey } from "../routing/session-keys.js";
export {
  readFiniteNumberParam,
  readNumberParam,
  readPositiveIntegerParam,
  readStringParam,
} from "../tools/params.js";
export type { AnyAgentTool, OpenClawPluginApi } from "../types/plugin.js";
export * from "./sessions.js";
export type { OpenClawConfig };
export { getRuntimeConfig, getRuntimeConfig as loadConfig };

export const DEFAULT_AGENT_COMPACTION_RESERVE_TOKENS_FLOOR = 20_000;
export { DEFAULT_AGENT_COMPACTION_RESERVE_TOKENS_FLOOR as DEFAULT_PI_COMPACTION_RESERVE_TOKENS_FLOOR };

/** A number, or a size such as `2mb`, in bytes. Null for anything else. */
export const parseNonNegativeByteSize = (value: unknown): number | null => {
  if (typeof value === "number") return value >= 0 && Number.isFinite(value) ? Math.floor(value) : null;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([kmgt])?b?$/.exec(String(value).trim().toLowerCase()) ?? [];
  return amount ? Math.round(Number(amount) * 1024 ** ["", ..."kmgt"].indexOf(unit)) : null;
};

/** Nothing while the slot's holder waits to be loaded. */
export const getMemoryCapabilityRegistration = (): { pluginId: string; capability: MemoryCapability } | undefined =>
  requireHost("getMemoryCapabilityRegistration").memory.capability();

/** With several agents, `search` and `get` reject unless they are told whose call it is. */
export const listMemoryCorpusSupplements = (): MemoryCorpusSupplementRegistration[] =>
  requireHost("listMemoryCorpusSupplements").memory.corpusSupplements();

export const listActiveMemoryPublicArtifacts = async (params: {
  cfg: OpenClawConfig;
}): Promise<MemoryPublicArtifact[]> =>
  requireHost("listActiveMemoryPublicArtifacts").memory.publicArtifacts(params.cfg);

export const buildActiveMemoryPromptSection = (params: MemoryPromptParams): string[] =>
  requireHost("buildActiveMemoryPromptSection").memory.promptLines(params);
export { resolveMemorySearchConfig } from "../embeddings/search-config.js";
