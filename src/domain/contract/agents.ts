import type { AgentMessage, Awaitable, Open, OpenClawConfig, OperatorScope, ReplyPayload } from "./values.js";

/** The parts of `api.runtime` that run turns. */

export type ThinkLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "adaptive" | "max" | "ultra";

export interface AgentWaitResult {
  runId: string;
  /** `timeout` without an `endedAt` means that the wait ran out, and the run goes on. */
  status: "ok" | "timeout" | "error" | "pending";
  error?: string;
  startedAt?: number;
  endedAt?: number;
  stopReason?: string;
  terminalReply?: { disposition: "visible"; text: string } | { disposition: "silent" };
}

export interface AgentRunResult {
  payloads: ReplyPayload[];
  meta: {
    durationMs: number;
    agentMeta: { sessionId?: string; provider?: string; model?: string; usage: Open<{ total: number }> };
    aborted: boolean;
    stopReason: string;
    toolSummary: { calls: number; failures: number; tools: string[] };
    finalAssistantVisibleText: string;
  };
}

export type EmbeddedRunParams = Open<{
  prompt: string;
  /** Without a `sessionKey`, it names a session of the plugin's own. */
  sessionId?: string;
  sessionKey?: string;
  agentId?: string;
  runId?: string;
  images?: { type: "image"; data: string; mimeType: string }[];
  provider?: string;
  model?: string;
  thinkLevel?: string;
  timeoutMs?: number;
  extraSystemPrompt?: string;
  disableTools?: boolean;
  toolsAllow?: string[];
  trigger?: string;
  messageChannel?: string;
  messageProvider?: string;
  agentAccountId?: string;
  senderIsOwner?: boolean;
  streamParams?: { maxTokens?: number; temperature?: number };
  abortSignal?: AbortSignal;
  onPartialReply?(payload: { text: string; delta: string }): Awaitable<unknown>;
  onBlockReply?(payload: ReplyPayload): Awaitable<unknown>;
  onAgentEvent?(event: { stream: string; data: Open; sessionKey?: string }): Awaitable<unknown>;
}>;

export interface AgentRuntime {
  /** The default agent's model. Both are empty if the config names none. */
  readonly defaults: { provider: string; model: string };
  resolveAgentDir(config: OpenClawConfig, agentId: string): string;
  resolveAgentWorkspaceDir(config: OpenClawConfig, agentId: string): string;
  resolveAgentIdentity(config: OpenClawConfig, agentId?: string): Open<{ name?: string; emoji?: string }> | undefined;
  resolveThinkingDefault(params: Open<{ cfg: OpenClawConfig }>): ThinkLevel;
  normalizeThinkingLevel(raw?: string | null): ThinkLevel | undefined;
  resolveAgentTimeoutMs(
    params: Open<{ cfg?: OpenClawConfig; overrideMs?: number | null; overrideSeconds?: number | null; minMs?: number }>,
  ): number;
  ensureAgentWorkspace(params?: Open<{ dir?: string }>): Promise<{ dir: string }>;
  runEmbeddedAgent(params: EmbeddedRunParams): Promise<AgentRunResult>;
  /** @deprecated Use `runEmbeddedAgent`. */
  runEmbeddedPiAgent(params: EmbeddedRunParams): Promise<AgentRunResult>;
}

export type SubagentRunParams = Open<{
  sessionKey: string;
  message: string;
  provider?: string;
  model?: string;
  extraSystemPrompt?: string;
  disableTools?: boolean;
  /** Tell the session that asked, once the run has ended. */
  deliver?: boolean;
  idempotencyKey?: string;
  assertCurrent?(): void;
}>;

export interface SubagentRuntime {
  /** One answer of an agent's model, with no session and no tools. */
  complete(params: {
    agentId: string;
    message: string;
    extraSystemPrompt?: string;
    model?: string;
    timeoutMs?: number;
    signal?: AbortSignal;
  }): Promise<{ text: string }>;
  run(params: SubagentRunParams): Promise<{
    runId: string;
    sessionKey: string;
    runtime: { harness: string; provider: string; model: string };
  }>;
  waitForRun(params: { runId: string; timeoutMs?: number }): Promise<AgentWaitResult>;
  getSessionMessages(params: { sessionKey: string; limit?: number }): Promise<{ messages: AgentMessage[] }>;
  /** @deprecated Use `getSessionMessages`. */
  getSession(params: { sessionKey: string; limit?: number }): Promise<{ messages: AgentMessage[] }>;
  deleteSession(params: { sessionKey: string; deleteTranscript?: boolean }): Promise<void>;
}

export interface GatewayRuntime {
  /** Whether this host is serving as a gateway. */
  isAvailable(): Promise<boolean>;
  /** For bundled plugins. */
  request<T = unknown>(
    method: string,
    params?: Record<string, unknown>,
    options?: { timeoutMs?: number; scopes?: OperatorScope[] },
  ): Promise<T>;
}
