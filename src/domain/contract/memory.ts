import type { AgentMessage, Awaitable, Open, OpenClawConfig } from "./values.js";

export interface MemoryPromptParams {
  availableTools: Set<string>;
  citationsMode?: string;
  agentId?: string;
  agentSessionKey?: string;
  sandboxed?: boolean;
}

export type MemoryPromptBuilder = (params: MemoryPromptParams) => string[];

export type MemoryFlushPlanResolver = (params: { cfg?: OpenClawConfig; nowMs?: number }) => Open | null;

export type MemoryRuntime = Open<{ getMemorySearchManager(params: Open<{ agentId: string }>): Promise<Open> }>;

export interface MemoryCapability {
  promptBuilder?: MemoryPromptBuilder;
  flushPlanResolver?: MemoryFlushPlanResolver;
  runtime?: MemoryRuntime;
  publicArtifacts?: { listArtifacts(params: { cfg: OpenClawConfig }): Promise<Open[]> };
}

export interface MemoryCorpusSupplement {
  search(params: Open<{ query: string; maxResults?: number }>): Promise<Open[]>;
  get(params: Open<{ lookup: string; fromLine?: number; lineCount?: number }>): Promise<Open | null>;
}

export type ContextEngine = Open<{
  info: { id: string; name: string; version?: string; ownsCompaction?: boolean };
  ingest(params: Open<{ sessionId: string; message: AgentMessage }>): Promise<{ ingested: boolean }>;
  assemble(
    params: Open<{ sessionId: string; messages: AgentMessage[]; tokenBudget?: number }>,
  ): Promise<{ messages: AgentMessage[]; estimatedTokens: number; systemPromptAddition?: string }>;
  compact(params: Open<{ sessionId: string }>): Promise<Open<{ ok: boolean; compacted: boolean }>>;
}>;

export interface CompactionProvider {
  id: string;
  label: string;
  summarize(params: Open<{ messages: AgentMessage[]; signal?: AbortSignal }>): Promise<string>;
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
  registerContextEngine(id: string, factory: (context: Open) => Awaitable<ContextEngine>): void;
  registerCompactionProvider(provider: CompactionProvider): void;
}

export type MemoryHost = Record<never, never>;
