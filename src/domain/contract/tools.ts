import type { ApprovalRequest, BeforeToolCallEvent, BeforeToolCallResult, ToolHookContext } from "./hooks.js";
import type { Awaitable, JsonValue, Open, OpenClawConfig, Untyped } from "./values.js";

export interface TextContent {
  type: "text";
  text: string;
}

export interface ImageContent {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: string;
}

export interface AgentToolResult<Details = unknown> {
  content: (TextContent | ImageContent)[];
  /** For programs. It never reaches a model. */
  details: Details;
  isError?: boolean;
  terminate?: boolean;
}

export type AgentToolUpdateCallback<Details = unknown> = (partial: AgentToolResult<Details>) => void;

export interface AgentTool<Params = Untyped, Details = unknown> {
  name: string;
  label?: string;
  description?: string;
  /** JSON Schema, TypeBox, `effect/Schema` or `@effect/schema`. */
  parameters: object;
  /** Describes `details` of the result. */
  outputSchema?: object;
  /** Runs before the arguments are checked, to accept an older spelling of them. */
  prepareArguments?(args: unknown): unknown;
  executionMode?: "sequential" | "parallel";
  requiredClientCaps?: string[];
  execute(
    toolCallId: string,
    params: Params,
    signal?: AbortSignal,
    onUpdate?: AgentToolUpdateCallback<Details>,
  ): Awaitable<AgentToolResult<Details>>;
}

export type AnyAgentTool = AgentTool<Untyped, Untyped>;

export type OpenClawPluginToolContext = Open<{
  config?: OpenClawConfig;
  runtimeConfig?: OpenClawConfig;
  getRuntimeConfig?: () => OpenClawConfig | undefined;
  workspaceDir?: string;
  agentDir?: string;
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  messageChannel?: string;
  agentAccountId?: string;
  requesterSenderId?: string;
  senderIsOwner?: boolean;
  sandboxed?: boolean;
}>;

export type OpenClawPluginToolFactory = (
  context: OpenClawPluginToolContext,
) => AnyAgentTool | AnyAgentTool[] | null | undefined;

/** A factory whose context also has `assertInvocationCurrent()`, which throws once the call has ended. */
export interface VersionedToolFactory {
  contextVersion: 2;
  create: OpenClawPluginToolFactory;
}

export interface OpenClawPluginToolOptions {
  name?: string;
  names?: string[];
  /** Offered only when the user's tool allow-list names it. */
  optional?: boolean;
}

export interface ToolMetadata {
  toolName: string;
  displayName?: string;
  description?: string;
  risk?: "low" | "medium" | "high";
  tags?: string[];
}

export interface TrustedToolPolicyDecision extends BeforeToolCallResult {
  /** `false` blocks. `true` grants nothing. */
  allow?: boolean;
  reason?: string;
  requireApproval?: ApprovalRequest;
}

export interface TrustedToolPolicyContext extends ToolHookContext {
  getSessionExtension?: (namespace: string) => JsonValue | undefined;
}

export interface TrustedToolPolicy {
  id: string;
  description: string;
  /** The tools that it judges. Without this, all. */
  matcher?: string[];
  evaluate(event: BeforeToolCallEvent, context: TrustedToolPolicyContext): Awaitable<TrustedToolPolicyDecision | void>;
}

export type MiddlewareRuntime = "openclaw" | "codex";

export interface ToolResultMiddlewareEvent {
  toolCallId: string;
  toolName: string;
  args: Record<string, unknown>;
  result: AgentToolResult;
  isError?: boolean;
  cwd?: string;
  threadId?: string;
  turnId?: string;
}

export interface ToolResultMiddlewareContext {
  runtime: MiddlewareRuntime;
  agentId?: string;
  sessionId?: string;
  sessionKey?: string;
  runId?: string;
}

export type AgentToolResultMiddleware = (
  event: ToolResultMiddlewareEvent,
  context: ToolResultMiddlewareContext,
) => Awaitable<{ result: AgentToolResult } | void>;

export interface ToolApi {
  registerTool(
    tool: AnyAgentTool | OpenClawPluginToolFactory | VersionedToolFactory,
    options?: OpenClawPluginToolOptions,
  ): void;
  registerToolMetadata(metadata: ToolMetadata): void;
  registerTrustedToolPolicy(policy: TrustedToolPolicy): void;
  registerAgentToolResultMiddleware(
    handler: AgentToolResultMiddleware,
    options?: { runtimes?: MiddlewareRuntime[]; matcher?: string[] },
  ): void;
}
