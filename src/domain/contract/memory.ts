import type { CompactParams, CompactResult, ContextEngineFactory } from "./context-engine.js";
import type { AgentMessage, Open, OpenClawConfig } from "./values.js";

export type { ContextEngine } from "./context-engine.js";

/** On whose behalf memory is read. With several agents, a call needs `agentId`, or a session key that has it. */
export interface MemoryReader {
  agentId?: string;
  agentSessionKey?: string;
  sandboxed?: boolean;
}

export type MemoryCitationsMode = "auto" | "on" | "off";

export interface MemoryPromptParams extends MemoryReader {
  availableTools: Set<string>;
  citationsMode?: MemoryCitationsMode;
}

export type MemoryPromptBuilder = (params: MemoryPromptParams) => string[];

/** How a model is asked to save notes before its conversation is compacted. */
export interface MemoryFlushPlan {
  /** It is due this many tokens before compaction is. */
  softThresholdTokens: number;
  /** It is also due once the messages that no summary has taken in are this large. 0 turns that off. */
  forceFlushTranscriptBytes: number;
  reserveTokensFloor: number;
  /** The one model to ask, with no fall-back. */
  model?: string;
  prompt: string;
  systemPrompt: string;
  /** The one file of the workspace that it may append to. */
  relativePath: string;
}

export type MemoryFlushPlanResolver = (params: {
  cfg?: OpenClawConfig;
  nowMs?: number;
  contextWindowTokens?: number;
}) => MemoryFlushPlan | null;

export type MemorySearchResult = Open<{
  path: string;
  startLine: number;
  endLine: number;
  score: number;
  snippet: string;
}>;

export type MemorySearchManager = Open<{
  search(query: string, options?: Open<{ maxResults?: number; minScore?: number }>): Promise<MemorySearchResult[]>;
  readFile(params: { relPath: string; from?: number; lines?: number }): Promise<Open<{ text: string; path: string }>>;
  status(): Open;
}>;

export interface MemoryManagerParams {
  cfg: OpenClawConfig;
  agentId: string;
  purpose?: "default" | "status" | "cli";
}

export type MemoryManagerResult = Open<{ manager: MemorySearchManager | null; error?: string }>;

export type MemoryRuntime = Open<{
  getMemorySearchManager(params: MemoryManagerParams): Promise<MemoryManagerResult>;
  closeMemorySearchManager?(params: { cfg: OpenClawConfig; agentId: string }): Promise<void>;
  closeAllMemorySearchManagers?(): Promise<void>;
}>;

export interface MemoryPublicArtifact {
  kind: string;
  workspaceDir: string;
  relativePath: string;
  absolutePath: string;
  agentIds: string[];
  contentType: "markdown" | "json" | "text";
}

export interface MemoryPublicArtifactsProvider {
  listArtifacts(params: { cfg: OpenClawConfig }): Promise<MemoryPublicArtifact[]>;
}

export interface MemoryCapability {
  promptBuilder?: MemoryPromptBuilder;
  flushPlanResolver?: MemoryFlushPlanResolver;
  runtime?: MemoryRuntime;
  publicArtifacts?: MemoryPublicArtifactsProvider;
}

export type MemoryCorpusSearchResult = Open<{ corpus: string; path: string; score: number; snippet: string }>;

export type MemoryCorpusGetResult = Open<{
  corpus: string;
  path: string;
  content: string;
  fromLine: number;
  lineCount: number;
}>;

export interface MemoryCorpusSupplement {
  search(params: MemoryReader & { query: string; maxResults?: number }): Promise<MemoryCorpusSearchResult[]>;
  get(
    params: MemoryReader & { lookup: string; fromLine?: number; lineCount?: number },
  ): Promise<MemoryCorpusGetResult | null>;
}

export interface MemoryCorpusSupplementRegistration {
  pluginId: string;
  supplement: MemoryCorpusSupplement;
}

export interface CompactionProvider {
  id: string;
  label: string;
  summarize(params: {
    messages: AgentMessage[];
    signal?: AbortSignal;
    compressionRatio?: number;
    customInstructions?: string;
    summarizationInstructions?: { identifierPolicy?: "strict" | "off" | "custom"; identifierInstructions?: string };
    previousSummary?: string;
  }): Promise<string>;
}

export interface MemoryApi {
  /** Only for a plugin of kind `memory`. */
  registerMemoryCapability(capability: MemoryCapability): void;
  /** @deprecated Use `registerMemoryCapability({ promptBuilder })`. */
  registerMemoryPromptSection(builder: MemoryPromptBuilder): void;
  /** @deprecated Use `registerMemoryCapability({ flushPlanResolver })`. */
  registerMemoryFlushPlan(resolver: MemoryFlushPlanResolver): void;
  /** @deprecated Use `registerMemoryCapability({ runtime })`. */
  registerMemoryRuntime(runtime: MemoryRuntime): void;
  registerMemoryPromptSupplement(builder: MemoryPromptBuilder): void;
  registerMemoryPromptPreparation(prepare: (params: MemoryPromptParams) => Promise<readonly string[]>): void;
  registerMemoryCorpusSupplement(supplement: MemoryCorpusSupplement): void;
  registerContextEngine(id: string, factory: ContextEngineFactory): void;
  registerCompactionProvider(provider: CompactionProvider): void;
}

/** The SDK's way to the memory slot and its supplements. What gives a promise first loads a slot holder that waits. */
export interface MemoryHost {
  capability(): { pluginId: string; capability: MemoryCapability } | undefined;
  /** By plugin id. Their calls have a deadline, know their agent or fail, and give only what is well formed. */
  corpusSupplements(): MemoryCorpusSupplementRegistration[];
  /** With what was prepared for the turn that a context engine is assembling, if any. */
  promptLines(params: MemoryPromptParams): string[];
  preparePromptLines(params: MemoryPromptParams): Promise<string[]>;
  publicArtifacts(cfg: OpenClawConfig): Promise<MemoryPublicArtifact[]>;
  searchManager(params: MemoryManagerParams): Promise<MemoryManagerResult>;
  /** The host's own compaction, for a context engine that has none. */
  compact(params: CompactParams): Promise<CompactResult>;
}
