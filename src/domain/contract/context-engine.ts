import type { AgentMessage, Awaitable, Open, OpenClawConfig } from "./values.js";

export type ContextEngineOperation = "agent-run" | "manual-compact" | "subagent-spawn";

export type ContextEngineHostCapability =
  | "bootstrap"
  | "assemble-before-prompt"
  | "after-turn"
  | "maintain"
  | "compact"
  | "runtime-llm-complete"
  | "thread-bootstrap-projection";

export interface ContextEngineHostRequirements {
  requiredCapabilities: ContextEngineHostCapability[];
  unsupportedMessage?: string;
}

export interface ContextEngineInfo {
  id: string;
  name: string;
  version?: string;
  /** The host then compacts only when a user asks, or a provider refuses a request as too long. */
  ownsCompaction?: boolean;
  /** Which of the parameters that hosts have added over time it takes. Without a list, all. */
  acceptedHostParams?: string[];
  /** With both, and `commitTurn`, it hears only of turns that ended well, and assembles only what came before. */
  transcriptSemantics?: {
    currentTurnFence?: "before-current-turn-entry-v1";
    turnAdvancementIdempotency?: "atomic-idempotent-v1";
  };
  turnMaintenanceMode?: "foreground" | "background";
  hostRequirements?: Partial<Record<ContextEngineOperation, ContextEngineHostRequirements>>;
}

export interface ContextEngineRuntimeSettings {
  schemaVersion: 1;
  runtime: {
    host: "openclaw";
    mode: "normal" | "fallback" | "degraded";
    harnessId: string | null;
    runtimeId: string | null;
  };
  model: { requested: string | null; resolved: string | null; provider: string | null; family: string | null };
  contextEngineSelection: { selectedId: string | null; source: "configured" | "default" | "unknown" };
  executionHost: { id: string | null; label: string | null };
  limits: { promptTokenBudget: number | null; maxOutputTokens: number | null };
  diagnostics: { fallbackReason: string | null; degradedReason: string | null };
}

export interface ContextEngineSessionTarget {
  agentId?: string;
  sessionId?: string;
  sessionKey?: string;
}

export type ContextEngineRuntimeContext = Open<{
  tokenBudget?: number;
  currentTokenCount?: number;
  sessionTarget?: ContextEngineSessionTarget;
}>;

type InSession<Params = unknown> = Open<
  Params & {
    sessionId: string;
    sessionKey?: string;
    sessionTarget?: ContextEngineSessionTarget;
    runtimeSettings?: ContextEngineRuntimeSettings;
    runtimeContext?: ContextEngineRuntimeContext;
  }
>;

export interface AssembleResult {
  messages: AgentMessage[];
  estimatedTokens: number;
  /** It goes in front of the system prompt. */
  systemPromptAddition?: string;
  /** The second has the host judge the size of the whole conversation too, even if the engine owns compaction. */
  promptAuthority?: "assembled" | "preassembly_may_overflow";
}

export type CompactParams = InSession<{
  tokenBudget?: number;
  force?: boolean;
  currentTokenCount?: number;
  compactionTarget?: "budget" | "threshold";
  customInstructions?: string;
  abortSignal?: AbortSignal;
}>;

export interface CompactResult {
  ok: boolean;
  compacted: boolean;
  reason?: string;
  result?: Open<{ summary?: string; tokensBefore: number; tokensAfter?: number }>;
}

export interface BootstrapResult {
  bootstrapped: boolean;
  importedMessages?: number;
  reason?: string;
}

export interface IngestResult {
  ingested: boolean;
}

export interface IngestBatchResult {
  ingestedCount: number;
}

export interface ContextEngineMaintenanceResult {
  changed: boolean;
  bytesFreed: number;
  rewrittenEntries: number;
  reason?: string;
}

export interface SubagentSpawnPreparation {
  /** Called if the child's run cannot be started after all. */
  rollback: () => Awaitable<void>;
}

export type SubagentEndReason = "deleted" | "completed" | "swept" | "released";

/** Decides what a model sees of a conversation. */
export interface ContextEngine {
  readonly info: ContextEngineInfo;
  bootstrap?(params: InSession<{ sessionFile: string }>): Promise<BootstrapResult>;
  maintain?(
    params: InSession<{ sessionFile: string; abortSignal?: AbortSignal }>,
  ): Promise<ContextEngineMaintenanceResult>;
  ingest(params: InSession<{ message: AgentMessage; isHeartbeat?: boolean }>): Promise<IngestResult>;
  ingestBatch?(params: InSession<{ messages: AgentMessage[]; isHeartbeat?: boolean }>): Promise<IngestBatchResult>;
  /** An engine that has it takes in the turn's messages here: the host then calls neither `ingest` nor `ingestBatch`. */
  afterTurn?(
    params: InSession<{
      sessionFile: string;
      messages: AgentMessage[];
      prePromptMessageCount: number;
      isHeartbeat?: boolean;
      tokenBudget?: number;
    }>,
  ): Promise<void>;
  commitTurn?(
    params: InSession<{ advancementKey: string; messages: AgentMessage[]; isHeartbeat?: boolean }>,
  ): Promise<{ status: "committed" | "duplicate" }>;
  assemble(
    params: InSession<{
      messages: AgentMessage[];
      tokenBudget?: number;
      availableTools?: Set<string>;
      citationsMode?: "auto" | "on" | "off";
      model?: string;
      prompt?: string;
    }>,
  ): Promise<AssembleResult>;
  compact(params: CompactParams): Promise<CompactResult>;
  prepareSubagentSpawn?(
    params: Open<{ parentSessionKey: string; childSessionKey: string; contextMode?: "isolated" | "fork" }>,
  ): Promise<SubagentSpawnPreparation | undefined>;
  onSubagentEnded?(params: { childSessionKey: string; reason: SubagentEndReason }): Promise<void>;
  dispose?(): Promise<void>;
}

export interface ContextEngineFactoryContext {
  config?: OpenClawConfig;
  agentDir?: string;
  workspaceDir?: string;
}

export type ContextEngineFactory = (context: ContextEngineFactoryContext) => Awaitable<ContextEngine>;
