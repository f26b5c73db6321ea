import type { PromptSurface } from "./commands.js";
import type { AssistantMessage, Message } from "./messages.js";
import type { TextTransforms } from "./providers.js";
import type {
  AgentToolResult,
  AnyAgentTool,
  ImageContent,
  ToolResultMiddlewareContext,
  ToolResultMiddlewareEvent,
} from "./tools.js";
import type { Awaitable, Labelled, Open, OpenClawConfig, ReplyPayload } from "./values.js";

type Maybe<A> = A | null | undefined;

type Watchdog = { noOutputTimeoutMs?: number; noOutputTimeoutRatio?: number; minMs?: number; maxMs?: number };

export type CliBackendConfig = Open<{
  command: string;
  args?: string[];
  resumeArgs?: string[];
  output?: "json" | "jsonl" | "text";
  resumeOutput?: "json" | "jsonl" | "text";
  jsonlDialect?: "claude-stream-json" | "gemini-stream-json";
  input?: "arg" | "stdin";
  maxPromptArgChars?: number;
  env?: Record<string, string>;
  clearEnv?: string[];
  modelArg?: string;
  modelAliases?: Record<string, string>;
  sessionArg?: string;
  sessionArgs?: string[];
  sessionMode?: "always" | "existing" | "none";
  sessionIdFields?: string[];
  systemPromptArg?: string;
  systemPromptFileArg?: string;
  systemPromptFileConfigArg?: string;
  systemPromptFileConfigKey?: string;
  systemPromptMode?: "append" | "replace";
  systemPromptWhen?: "first" | "always" | "never";
  imageArg?: string;
  imageMode?: "repeat" | "list";
  imagePathScope?: "temp" | "workspace";
  serialize?: boolean;
  reseedFromRawTranscriptWhenUncompacted?: boolean;
  freshSessionRecovery?: "replace-binding" | "invalidated-only";
  reliability?: {
    outputLimits?: { maxTurnRawChars?: number; maxTurnLines?: number };
    watchdog?: { fresh?: Watchdog; resume?: Watchdog };
  };
}>;

export type CliBackendExecutionMode = "agent" | "side-question";
export type CliBackendNativeToolMode = "none" | "always-on" | "selectable";
export type CliBundleMcpMode = "claude-config-file" | "codex-config-overrides" | "gemini-system-settings";

/** All that a restricted run may use. `mcp` and `openClaw` name the same tools, with and without the server's prefix. */
export type CliBackendToolAvailability = {
  native: readonly string[];
  mcp: readonly string[];
  openClaw: readonly string[];
};

type CliRunContext = {
  config?: OpenClawConfig;
  workspaceDir: string;
  provider: string;
  modelId: string;
  thinkingLevel?: string;
  executionMode?: CliBackendExecutionMode;
  toolAvailability?: CliBackendToolAvailability;
};

export type CliBackendNormalizeConfigContext = { config?: OpenClawConfig; backendId: string; agentId?: string };

export type CliBackendResolveExecutionArgsContext = Open<
  CliRunContext & { useResume: boolean; baseArgs: readonly string[] }
>;

export type CliBackendPrepareExecutionContext = Open<
  CliRunContext & { agentDir?: string; contextTokenBudget?: number; env?: Readonly<Record<string, string>> }
>;

export type CliBackendPreparedExecution = Open<{
  env?: Record<string, string>;
  clearEnv?: string[];
  beforeExecution?: () => Awaitable<void>;
  cleanup?: () => Awaitable<void>;
  toolAvailabilityEnforced?: true;
}>;

export type CliBackendParsedJsonlEvent =
  | { kind: "text" | "thinking"; text: string }
  | { kind: "toolStart"; toolCallId: string; name: string; args?: Record<string, unknown> }
  | { kind: "toolResult"; toolCallId: string; name?: string; isError?: boolean; result?: unknown }
  | { kind: "result"; text?: string; sessionId?: string; usage?: Open; errorText?: string }
  | { kind: "sessionId"; sessionId: string };

export type CliBackendParsedJsonlLifecycleEvent = { kind: "compaction"; phase: "start" | "end"; completed?: boolean };

type LineParser<Event> = (
  line: string,
  context: { backendId: string; backend: Readonly<CliBackendConfig> },
) => Maybe<Event | readonly Event[]>;

export type CliBackendPlugin = Open<{
  id: string;
  config: CliBackendConfig;
  bundleMcp?: boolean;
  bundleMcpMode?: CliBundleMcpMode;
  textTransforms?: TextTransforms;
  nativeToolMode?: CliBackendNativeToolMode;
  toolAvailabilityEnforcement?: "execution-args" | "prepare-execution";
  sideQuestionToolMode?: "disabled";
  ownsNativeCompaction?: boolean;
  manualCompaction?: {
    buildPrompt(instructions?: string): string;
    input: "arg" | "stdin";
    validateOutput(rawOutput: string): { ok: true } | { ok: false; reason: string };
  };
  normalizeConfig?(config: CliBackendConfig, context?: CliBackendNormalizeConfigContext): CliBackendConfig;
  transformSystemPrompt?(context: Open<{ provider: string; modelId: string; systemPrompt: string }>): Maybe<string>;
  resolveModelId?(context: { modelId: string }): string;
  resolveExecutionArgs?(context: CliBackendResolveExecutionArgsContext): Maybe<readonly string[]>;
  prepareExecution?(context: CliBackendPrepareExecutionContext): Awaitable<Maybe<CliBackendPreparedExecution>>;
  parseJsonlEvent?: LineParser<CliBackendParsedJsonlEvent>;
  parseJsonlLifecycleEvent?: LineParser<CliBackendParsedJsonlLifecycleEvent>;
}>;

export type AgentHarnessSupportContext = Open<{ provider: string; modelId?: string; requestedRuntime: string }>;

export type AgentHarnessSupport = {
  supported: boolean;
  priority?: number;
  reason?: string;
  /** With this, the host's own loop takes a model that the config gives to this harness and that it turns down. */
  fallbackRuntime?: "openclaw";
};

/** They end with the attempt. */
export interface AgentHarnessHostCapabilities {
  readonly kind: "agent-harness-host-capability";
  readonly version: 1;
  assertActive(): void;
  /** The same as the attempt's `tools`. */
  createToolSurface(options?: Open): AnyAgentTool[];
  /** Puts the host's policies, `before_tool_call` and approvals in front of the harness's own tools. */
  bindToolSurface(tools: AnyAgentTool[]): AnyAgentTool[];
  /** The same gates, for a call that the harness carries out itself. */
  runBeforeToolCall(
    request: Open<{ toolName: string; params: unknown; toolCallId?: string; signal?: AbortSignal }>,
  ): Promise<{ blocked: true; reason: string } | { blocked: false; params: unknown }>;
}

export type AgentHarnessAttemptParams = Open<{
  runId: string;
  agentId: string;
  sessionKey: string;
  sessionId: string;
  workspaceDir: string;
  config: OpenClawConfig;
  provider: string;
  modelId: string;
  /** With what plugins have put around it. */
  prompt: string;
  /** The host's whole system prompt. */
  extraSystemPrompt: string;
  /** What went before, for a harness that has no thread for the session yet. */
  messages: Message[];
  images: ImageContent[];
  /** The run's tools, but for those of requester-scoped MCP servers. */
  tools: AnyAgentTool[];
  /** Set if the run may use only these, and so no tool of the harness's own. */
  toolsAllow?: string[];
  /** The run's trusted requester. */
  senderId?: string;
  agentAccountId?: string;
  messageChannel?: string;
  timeoutMs: number;
  abortSignal: AbortSignal;
  hostCapabilities: AgentHarnessHostCapabilities;
  /** `text` is all of the message so far. */
  onPartialReply(payload: Open<{ text?: string; delta?: string }>): void;
  onReasoningStream(payload: Open<{ text?: string; delta?: string }>): void;
  onAssistantMessageStart(): void;
  onBlockReply(payload: ReplyPayload): void;
  onAgentEvent(event: { stream: string; data: Record<string, unknown> }): void;
}>;

export type AgentHarnessResultClassification = "ok" | "empty" | "reasoning-only" | "planning-only";

export type AgentHarnessAttemptResult = Open<{
  assistantTexts: string[];
  lastAssistant?: AssistantMessage;
  terminal?: Open<{ kind: "ok" | "aborted" | "timeout" | "failed" }>;
  aborted?: boolean;
  timedOut?: boolean;
  promptError?: unknown;
  attemptUsage?: Open;
  toolMediaUrls?: string[];
  agentHarnessResultClassification?: AgentHarnessResultClassification;
}>;

export type AgentHarnessResetParams = { agentId?: string; sessionId?: string; sessionKey?: string; reason?: string };

export type AgentHarness = Labelled<{
  /** It signs in by itself, and is given no key. */
  authBootstrap?: "harness";
  /** It holds its own tools to a conversation's tool policy too. Without this, it is refused where there is one. */
  conversationToolPolicySupport?: "exact";
  /** Its own tools, by the names that the config's tool policy knows. A run is restricted if one is forbidden. */
  conversationToolPolicyNativeTools?: readonly string[];
  supports(context: AgentHarnessSupportContext): AgentHarnessSupport;
  runAttempt(params: AgentHarnessAttemptParams): Promise<AgentHarnessAttemptResult>;
  classify?(
    result: AgentHarnessAttemptResult,
    params: AgentHarnessAttemptParams,
  ): AgentHarnessResultClassification | undefined;
  runSideQuestion?(params: Open<{ question: string; sessionId: string }>): Promise<{ text: string }>;
  compact?(
    params: Open<{ sessionId: string; customInstructions?: string }>,
  ): Promise<Open<{ ok: boolean; compacted: boolean; reason?: string }> | undefined>;
  reset?(params: AgentHarnessResetParams): Awaitable<void>;
  dispose?(): Awaitable<void>;
}>;

export type CodexToolResultHandler = (
  event: Open<ToolResultMiddlewareEvent>,
  context: Open,
) => Awaitable<{ result: AgentToolResult } | void>;

export type CodexAppServerExtensionFactory = (runtime: {
  on(event: "tool_result", handler: CodexToolResultHandler): void;
}) => Awaitable<void>;

export interface AgentRuntimeApi {
  registerCliBackend(backend: CliBackendPlugin): void;
  registerAgentHarness(harness: AgentHarness, options?: Open): void;
  registerCodexAppServerExtensionFactory(factory: CodexAppServerExtensionFactory): void;
}

/** Any one of these is enough to find a run. */
export type RunIds = { runId?: string; sessionId?: string; sessionKey?: string };

export type HarnessHookName =
  "after_compaction" | "after_tool_call" | "agent_end" | "before_compaction" | "llm_input" | "llm_output";

export interface AgentRuntimeHost {
  /** Nothing unless a harness has that run just now. */
  readonly toolsOf: (run: RunIds) => AnyAgentTool[] | undefined;
  readonly guidance: (surface: PromptSurface | undefined, withGlobal: boolean) => string[];
  /** Fires the hook, unless the host does so itself for that run or that tool call. */
  readonly observe: (name: HarnessHookName, event: Open, context: Open<RunIds>) => Promise<void>;
  /** A result of one of the host's tools has passed the middleware already, and comes back as it is. */
  readonly middleware: (
    event: ToolResultMiddlewareEvent,
    context: ToolResultMiddlewareContext,
  ) => Promise<AgentToolResult>;
}
