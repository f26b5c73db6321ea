import type { ApprovalDecision } from "./hooks.js";
import type { Awaitable, Open, OpenClawConfig, OperatorScope } from "./values.js";

export type NodePlatform = "ios" | "android" | "macos" | "windows" | "linux" | "unknown";

/** The node's own start-up config, and its variables. */
export interface NodeSurroundings {
  config: OpenClawConfig;
  env: Record<string, string | undefined>;
}

/** Whole binary messages, in order. */
export interface NodeFrames {
  send(message: Uint8Array): Promise<void>;
  /** There is one listener at a time. It gives the way to remove it. */
  onMessage(listener: (message: Uint8Array) => Awaitable<void>): () => void;
}

export interface NodeHostCommandIo {
  emitChunk(chunk: string): Promise<void>;
  onInput(listener: (payloadJSON: string) => void): void;
  frames?: NodeFrames;
  signal: AbortSignal;
}

export interface NodeHostCommandContext {
  sendNodeEvent(event: string, payload: unknown): Promise<unknown>;
  sessionKey?: string;
  /** Aborted when the call is cancelled, runs out of time, or loses its gateway. */
  signal?: AbortSignal;
}

export type NodeHostCommand = Open<{
  command: string;
  /** Gives JSON text. Only a `duplex` command gets `io`. */
  handle(paramsJSON?: string | null, io?: NodeHostCommandIo, context?: NodeHostCommandContext): Awaitable<string>;
  cap?: string;
  /** The gateway must allow it by name, and have a policy for it. */
  dangerous?: boolean;
  duplex?: boolean | "optional";
  /** Awaited once, before the node connects. A throw stops the node. */
  prepare?(context: NodeSurroundings): Awaitable<void>;
  isAvailable?(context: NodeSurroundings): boolean;
  watchAvailability?(context: NodeSurroundings, onChange: () => void): (() => void) | void;
  onDisconnect?(): Awaitable<void>;
  agentTool?: Open<{
    name: string;
    description: string;
    parameters?: object;
    defaultPlatforms?: string[];
    mcp?: { server: string; tool: string };
  }>;
}>;

export type NodeInvokeResult =
  | { ok: true; payload?: unknown; payloadJSON?: string | null }
  | { ok: false; message: string; code?: string; details?: Record<string, unknown>; unavailable?: boolean };

export interface NodeRisk {
  level: "ordinary" | "high";
  family: string;
}

export interface NodeInvokePolicyContext {
  nodeId: string;
  command: string;
  params: unknown;
  timeoutMs?: number;
  idempotencyKey?: string;
  config: OpenClawConfig;
  pluginConfig?: Record<string, unknown>;
  node?: {
    nodeId: string;
    displayName?: string;
    platform?: string;
    deviceFamily?: string;
    caps?: string[];
    commands?: string[];
  };
  client?: { connId?: string; scopes?: string[] } | null;
  risk?: NodeRisk;
  approvals?: {
    /** The decision is `null` if nobody decided. */
    request(
      question: Open<{ title: string; description: string }>,
    ): Promise<{ id?: string; decision?: ApprovalDecision | null }>;
  };
  invokeNode(overrides?: { params?: unknown; timeoutMs?: number; idempotencyKey?: string }): Promise<NodeInvokeResult>;
}

/** It runs in the gateway, in place of the call. The node is asked only if it calls `invokeNode`. */
export type NodeInvokePolicy = Open<{
  commands: string[];
  handle(context: NodeInvokePolicyContext): Awaitable<NodeInvokeResult>;
  defaultPlatforms?: string[];
  dangerous?: boolean;
  classifyRisk?(context: { command: string; params: unknown }): NodeRisk;
}>;

export interface NodeToolDescriptor {
  pluginId: string;
  name: string;
  description: string;
  parameters?: Record<string, unknown>;
  command: string;
  mcp?: { server: string; tool: string };
}

export interface NodeInvokeParams {
  nodeId: string;
  command: string;
  params?: unknown;
  /** The default is 30 s, and 0 is no limit. */
  timeoutMs?: number;
  idempotencyKey?: string;
  sessionKey?: string;
  signal?: AbortSignal;
  /** Honoured for bundled plugins. Others call with `operator.write`. */
  scopes?: OperatorScope[];
}

export interface NodeDuplexParams extends NodeInvokeParams {
  maxMessageBytes?: number;
  maxOutstandingDeliveryBytes?: number;
  /** Called before the node is asked, and before each frame. A throw closes the channel. */
  assertCurrent?: () => void;
}

export interface NodeDuplexChannel extends NodeFrames {
  /** Settles as `invoke` would. */
  closed: Promise<unknown>;
  close(): void;
}

/** `api.runtime.nodes`. */
export interface NodesRuntime {
  list(params?: { connected?: boolean }): Promise<{
    nodes: Array<
      Open<{
        nodeId: string;
        displayName?: string;
        platform?: string;
        connected?: boolean;
        caps?: string[];
        commands?: string[];
        invocableCommands?: string[];
        nodePluginTools?: NodeToolDescriptor[];
      }>
    >;
  }>;
  invoke(params: NodeInvokeParams): Promise<unknown>;
  openDuplex(params: NodeDuplexParams): Promise<NodeDuplexChannel>;
}
