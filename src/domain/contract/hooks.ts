import type { PluginCron } from "./cron.js";
import type { AgentMessage, Awaitable, Open, OpenClawConfig, ReplyPayload, Untyped } from "./values.js";

export type AgentHookContext = Open<{
  runId?: string;
  jobId?: string;
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  workspaceDir?: string;
  modelProviderId?: string;
  modelId?: string;
  trigger?: string;
  channel?: string;
  messageProvider?: string;
  channelId?: string;
  chatId?: string;
  senderId?: string;
  contextTokenBudget?: number;
}>;

export type MessageHookContext = Open<{
  channelId: string;
  accountId?: string;
  conversationId?: string;
  sessionKey?: string;
  runId?: string;
  messageId?: string;
  senderId?: string;
}>;

export interface ToolHookContext {
  toolName: string;
  toolCallId?: string;
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  runId?: string;
  channelId?: string;
  toolKind?: string;
  toolInputKind?: string;
  requester?: { channel?: string; accountId?: string; senderId?: string; senderIsOwner?: boolean; roleIds?: string[] };
}

export interface GatewayHookContext {
  port?: number;
  config?: OpenClawConfig;
  workspaceDir?: string;
  getCron?: () => PluginCron;
}

export interface SessionHookContext {
  sessionId: string;
  sessionKey?: string;
  agentId?: string;
}

export interface SubagentHookContext {
  runId?: string;
  childSessionKey?: string;
  requesterSessionKey?: string;
}

export type ApprovalDecision = "allow-once" | "allow-always" | "deny";

export interface ApprovalRequest {
  title: string;
  description: string;
  severity?: "info" | "warning" | "critical";
  timeoutMs?: number;
  timeoutReason?: string;
  /** Accepted and ignored: a timeout always blocks. */
  timeoutBehavior?: string;
  allowedDecisions?: ApprovalDecision[];
  /** Set by the host. */
  pluginId?: string;
  onResolution?: (outcome: ApprovalDecision | "timeout" | "cancelled") => Awaitable<void>;
}

export interface BeforeToolCallEvent {
  toolName: string;
  params: Record<string, unknown>;
  toolCallId?: string;
  runId?: string;
  toolKind?: string;
  toolInputKind?: string;
  derivedPaths?: string[];
}

export interface BeforeToolCallResult {
  params?: Record<string, unknown>;
  block?: boolean;
  blockReason?: string;
  requireApproval?: ApprovalRequest;
}

export interface AfterToolCallEvent {
  toolName: string;
  params: Record<string, unknown>;
  toolCallId?: string;
  runId?: string;
  result?: unknown;
  error?: string;
  durationMs?: number;
}

export interface PromptContext {
  prependContext?: string;
  appendContext?: string;
}

export interface PromptBuildResult extends PromptContext {
  systemPrompt?: string;
  prependSystemContext?: string;
  appendSystemContext?: string;
  toolsAllow?: string[];
}

export interface ModelOverride {
  providerOverride?: string;
  modelOverride?: string;
}

export type AgentRunVerdict =
  | { outcome: "pass" }
  | { outcome: "block"; reason: string; message?: string; category?: string; metadata?: Record<string, unknown> };

export interface FinalizeResult {
  action?: "continue" | "revise" | "finalize";
  reason?: string;
  retry?: { instruction: string; idempotencyKey?: string; maxAttempts?: number };
}

export interface DeliveryOrigin {
  channel?: string;
  accountId?: string;
  to?: string;
  threadId?: string | number;
}

export type SubagentSpawningResult =
  { status: "ok"; threadBindingReady?: boolean; deliveryOrigin?: DeliveryOrigin } | { status: "error"; error: string };

export interface InstallFinding {
  ruleId: string;
  severity: "info" | "warn" | "critical";
  file: string;
  line: number;
  message: string;
}

type ModelCall = { runId: string; callId: string; provider: string; model: string; sessionKey?: string };
type ModelAttempt = { runId: string; sessionId: string; provider: string; model: string };
type Subagent = { childSessionKey: string; agentId: string; label?: string; mode: "run" | "session" };
type Compaction = { messageCount: number; tokenCount?: number; sessionFile?: string };
type Transcript = { agentId?: string; sessionKey?: string };
type Skill = { workspaceDir: string; agentId?: string };

interface Hook<Event, Context, Result = void> {
  event: Event;
  context: Context;
  result: Result;
}

/** Every typed hook: what a handler is given, and what it may answer. */
export interface Hooks {
  inbound_claim: Hook<
    Open<{ content: string; channel: string; isGroup: boolean; senderId?: string; threadId?: string | number }>,
    MessageHookContext,
    { handled: boolean; reply?: ReplyPayload }
  >;
  channel_pairing_requested: Hook<
    Open<{ channel: string; accountId?: string; senderId: string; code: string }>,
    MessageHookContext
  >;
  message_received: Hook<
    Open<{ from: string; content: string; timestamp?: number; threadId?: string | number; messageId?: string }>,
    MessageHookContext
  >;
  before_dispatch: Hook<
    Open<{ content: string; body?: string; channel?: string; sessionKey?: string; isGroup?: boolean }>,
    Partial<MessageHookContext>,
    { handled: boolean; text?: string }
  >;
  reply_dispatch: Hook<
    Open<{ ctx: Open; runId?: string; sessionKey?: string; sendPolicy: "allow" | "deny" }>,
    Open<{ cfg: OpenClawConfig; dispatcher: Untyped }>,
    { handled: boolean; queuedFinal: boolean; counts: { tool: number; block: number; final: number } }
  >;
  reply_payload_sending: Hook<
    Open<{ payload: ReplyPayload; kind: "tool" | "block" | "final"; channel?: string; sessionKey?: string }>,
    MessageHookContext,
    { payload?: ReplyPayload; cancel?: boolean; reason?: string }
  >;
  message_sending: Hook<
    { to: string; content: string; replyToId?: string; threadId?: string | number; metadata?: Open },
    MessageHookContext,
    { content?: string; cancel?: boolean; cancelReason?: string; metadata?: Record<string, unknown> }
  >;
  message_sent: Hook<
    { to: string; content: string; success: boolean; error?: string; messageId?: string; sessionKey?: string },
    MessageHookContext
  >;

  before_agent_reply: Hook<
    { cleanedBody: string },
    AgentHookContext,
    { handled: boolean; reply?: ReplyPayload; reason?: string }
  >;
  before_model_resolve: Hook<
    { prompt: string; attachments?: { kind: string; mimeType?: string }[] },
    AgentHookContext,
    ModelOverride
  >;
  agent_turn_prepare: Hook<
    { prompt: string; messages: AgentMessage[]; queuedInjections: Open[] },
    AgentHookContext,
    PromptContext
  >;
  heartbeat_prompt_contribution: Hook<
    { sessionKey?: string; agentId?: string; heartbeatName?: string },
    AgentHookContext,
    PromptContext
  >;
  before_prompt_build: Hook<{ prompt: string; messages: AgentMessage[] }, AgentHookContext, PromptBuildResult>;
  /** @deprecated Use `before_model_resolve` and `before_prompt_build`. */
  before_agent_start: Hook<
    { prompt: string; runId?: string; messages?: AgentMessage[] },
    AgentHookContext,
    ModelOverride & PromptBuildResult
  >;
  before_agent_run: Hook<
    Open<{ prompt: string; messages: AgentMessage[]; systemPrompt?: string; senderIsOwner?: boolean }>,
    AgentHookContext,
    AgentRunVerdict
  >;
  llm_input: Hook<
    Open<ModelAttempt & { systemPrompt?: string; prompt: string; historyMessages: AgentMessage[] }>,
    AgentHookContext
  >;
  model_call_started: Hook<Open<ModelCall>, AgentHookContext>;
  model_call_ended: Hook<Open<ModelCall & { durationMs: number; outcome: "completed" | "error" }>, AgentHookContext>;
  before_agent_finalize: Hook<
    Open<{ sessionId: string; stopHookActive: boolean; lastAssistantMessage?: string }>,
    AgentHookContext,
    FinalizeResult
  >;
  agent_end: Hook<
    { messages: AgentMessage[]; success: boolean; error?: string; durationMs?: number; runId?: string },
    AgentHookContext
  >;
  llm_output: Hook<Open<ModelAttempt & { assistantTexts: string[] }>, AgentHookContext>;

  before_tool_call: Hook<BeforeToolCallEvent, ToolHookContext, BeforeToolCallResult>;
  after_tool_call: Hook<AfterToolCallEvent, ToolHookContext>;
  resolve_exec_env: Hook<
    { toolName: "exec"; host: "gateway" | "sandbox" | "node"; sessionKey?: string },
    AgentHookContext,
    Record<string, string>
  >;
  tool_result_persist: Hook<
    { message: AgentMessage; toolName?: string; toolCallId?: string; isSynthetic?: boolean },
    Transcript & { toolName?: string; toolCallId?: string },
    { message?: AgentMessage }
  >;
  before_message_write: Hook<{ message: AgentMessage }, Transcript, { message?: AgentMessage; block?: boolean }>;

  session_start: Hook<{ sessionId: string; sessionKey?: string; resumedFrom?: string }, SessionHookContext>;
  session_end: Hook<
    Open<{ sessionId: string; sessionKey?: string; messageCount: number; reason?: string }>,
    SessionHookContext
  >;
  before_reset: Hook<{ sessionFile?: string; messages?: AgentMessage[]; reason?: string }, AgentHookContext>;
  before_compaction: Hook<Compaction & { compactingCount?: number; messages?: AgentMessage[] }, AgentHookContext>;
  after_compaction: Hook<Compaction & { compactedCount: number; previousSessionId?: string }, AgentHookContext>;

  /** @deprecated Use `subagent_spawned`. */
  subagent_spawning: Hook<Open<Subagent>, SubagentHookContext, SubagentSpawningResult>;
  subagent_spawned: Hook<Open<Subagent & { runId: string }>, SubagentHookContext>;
  subagent_progress: Hook<
    Open<{ phase: "started" | "ended"; runId: string; childSessionKey: string }>,
    SubagentHookContext
  >;
  subagent_delivery_target: Hook<
    Open<{ childSessionKey: string; requesterSessionKey: string; expectsCompletionMessage: boolean }>,
    SubagentHookContext,
    { origin?: DeliveryOrigin }
  >;
  subagent_ended: Hook<
    Open<{ targetSessionKey: string; targetKind: "subagent" | "acp"; reason: string; outcome?: string }>,
    SubagentHookContext
  >;

  gateway_start: Hook<{ port: number }, GatewayHookContext>;
  gateway_stop: Hook<{ reason?: string }, GatewayHookContext>;
  /** @deprecated Use `gateway_stop`. */
  deactivate: Hook<{ reason?: string }, GatewayHookContext>;
  cron_reconciled: Hook<
    { reason: "startup" | "reload"; enabled: boolean },
    GatewayHookContext & { abortSignal?: AbortSignal }
  >;
  cron_changed: Hook<Open<{ action: string; jobId: string; job?: Open; nextRunAtMs?: number }>, GatewayHookContext>;
  before_install: Hook<
    Open<{ targetType: "skill" | "plugin"; targetName: string; sourcePath: string }>,
    { targetType: "skill" | "plugin"; requestKind: string; origin?: string },
    { findings?: InstallFinding[]; block?: boolean; blockReason?: string }
  >;

  skill_proposal_evaluate: Hook<
    Open<{ proposal: Open; reason: string }>,
    Skill,
    Open<{ decision?: "pass" | "revise" | "block"; decisionReason?: string; summary?: string }>
  >;
  skill_proposal_changed: Hook<Open<{ eventId: string; sequence: number; action: string; proposal: Open }>, Skill>;
  skill_changed: Hook<Open<{ action: "created" | "updated" | "removed" }>, Skill>;
}

export type PluginHookName = keyof Hooks;
export type HookEvent<Name extends PluginHookName> = Hooks[Name]["event"];
export type HookContext<Name extends PluginHookName> = Hooks[Name]["context"];
export type HookResult<Name extends PluginHookName> = Hooks[Name]["result"];

/** `abortSignal` fires when the handler runs out of time, or the work that it guards is abandoned. */
export type HookHandler<Name extends PluginHookName> = (
  event: HookEvent<Name>,
  context: HookContext<Name> & { abortSignal: AbortSignal },
) => Awaitable<HookResult<Name> | void>;

export interface HookOptions {
  /** Higher runs first. The default is 0. */
  priority?: number;
  timeoutMs?: number;
  /** Tool names, for `before_tool_call` and `after_tool_call`. */
  matcher?: string[];
  /** For `before_agent_reply`. */
  eligibleTriggers?: string[];
  /** For `reply_dispatch`. */
  eligibleDispatchKinds?: ("agent" | "acp")[];
  /** For `before_prompt_build`: the handler runs only when the context has `toolAuthority`. */
  requiresToolAuthority?: boolean;
  registrationId?: string;
}

export interface InternalHookEvent {
  type: string;
  action: string;
  sessionKey: string;
  timestamp: Date;
  messages: string[];
  context: Open;
}

export interface InternalHookOptions {
  name?: string;
  description?: string;
  register?: boolean;
  entry?: Open<{ hook?: Open<{ name?: string }> }>;
}

export interface HookApi {
  on<Name extends PluginHookName>(name: Name, handler: HookHandler<Name>, options?: HookOptions): void;
  /** For the host's internal events, such as `command:new`. It needs `options.name`. */
  registerHook(
    events: string | string[],
    handler: (event: InternalHookEvent) => Awaitable<void>,
    options?: InternalHookOptions,
  ): void;
}
