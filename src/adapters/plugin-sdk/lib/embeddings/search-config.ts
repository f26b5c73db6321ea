import type { EmbeddingProviderCreateOptions } from "../../../../domain/contract/embeddings.js";
import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { isRecord } from "../../../../domain/data.js";
import { agentConfig } from "../routing/agents.js";

export type MemorySearchConfig = Open;

export type MemoryExtraPath = string | { path: string; pattern?: string };

export interface ResolvedMemorySearchConfig {
  enabled: true;
  sources: ["memory"];
  extraPaths: MemoryExtraPath[];
  /** `auto` if the config names none. */
  provider: string;
  fallback: string;
  /** Empty for the provider's default. */
  model: string;
  outputDimensionality?: number;
  inputType?: string;
  queryInputType?: string;
  documentInputType?: string;
  local: NonNullable<EmbeddingProviderCreateOptions["local"]>;
  remote: NonNullable<EmbeddingProviderCreateOptions["remote"]> & {
    nonBatchConcurrency: number;
    batch: { enabled: boolean; wait: boolean; concurrency: number; pollIntervalMs: number; timeoutMinutes: number };
  };
  chunking: { tokens: number; overlap: number };
  query: { maxResults: number; minScore: number; hybrid: { vectorWeight: number; textWeight: number } };
}

const DEFAULTS: Omit<ResolvedMemorySearchConfig, "sources" | "extraPaths"> = {
  enabled: true,
  provider: "auto",
  fallback: "none",
  model: "",
  local: {},
  remote: {
    nonBatchConcurrency: 4,
    batch: { enabled: false, wait: true, concurrency: 2, pollIntervalMs: 2_000, timeoutMinutes: 60 },
  },
  chunking: { tokens: 400, overlap: 80 },
  query: { maxResults: 6, minScore: 0.35, hybrid: { vectorWeight: 0.7, textWeight: 0.3 } },
};

/** A `SecretRef` is one value, and is replaced whole. */
const overlay = (under: Open, over: Open): Open => {
  const merged = Object.entries(over).map(([key, value]) => [
    key,
    isRecord(value) && !("source" in value) ? overlay(isRecord(under[key]) ? under[key] : {}, value) : value,
  ]);
  return { ...under, ...Object.fromEntries(merged.filter(([, value]) => value !== undefined)) };
};

/** An agent's settings over everyone's, in both spellings, of which `memory.search` wins. Null if search is off. */
export const resolveMemorySearchConfig = (cfg: OpenClawConfig, agentId: string): ResolvedMemorySearchConfig | null => {
  const [shared, own] = [cfg.agents?.defaults, agentConfig(cfg, agentId)];
  const layers: Open[] = [
    shared?.memorySearch,
    shared?.memory?.search,
    cfg.memory?.search,
    own?.memorySearch,
    own?.memory?.search,
  ].filter(isRecord);
  const merged = [DEFAULTS, ...layers].reduce(overlay, {});
  if (merged.enabled === false) return null;
  return {
    ...(merged as ResolvedMemorySearchConfig),
    provider: merged.provider.trim() || "auto",
    sources: ["memory"],
    extraPaths: [...new Set<MemoryExtraPath>(layers.flatMap(({ extraPaths }) => extraPaths ?? []))],
  };
};
