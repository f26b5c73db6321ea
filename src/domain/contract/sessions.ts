import type { AgentEventPayload } from "./runtime-sessions.js";
import type { Awaitable, JsonValue, Open, OperatorScope } from "./values.js";

type Cleanup<Context = unknown> = (
  context: { reason: "reset" | "delete" | "disable" | "restart"; sessionKey?: string } & Context,
) => Awaitable<void>;

export interface SessionExtension {
  namespace: string;
  description: string;
  project?(context: { sessionKey: string; sessionId?: string; state?: JsonValue }): JsonValue | undefined;
  cleanup?: Cleanup;
  sessionEntrySlotKey?: string;
}

export interface SessionAction {
  id: string;
  description?: string;
  schema?: object;
  requiredScopes?: OperatorScope[];
  handler(context: Open<{ pluginId: string; actionId: string; sessionKey?: string; payload?: JsonValue }>): unknown;
}

export interface ControlUiDescriptor {
  id: string;
  label?: string;
  /** @deprecated Use `label`. */
  name?: string;
  surface?: "session" | "tool" | "run" | "settings" | "tab" | "widget" | "link-reader";
  description?: string;
  placement?: string;
  schema?: JsonValue;
  requiredScopes?: OperatorScope[];
  icon?: string;
  group?: "control" | "agent";
  order?: number;
  path?: string;
}

/** The subscriber's own run context, in the event's run. */
export interface RunContextAccess {
  getRunContext(namespace: string): JsonValue | undefined;
  setRunContext(namespace: string, value: JsonValue): void;
  clearRunContext(namespace?: string): void;
}

export interface AgentEventSubscription {
  id: string;
  streams?: string[];
  handle(event: AgentEventPayload, run: RunContextAccess): unknown;
}

export interface SchedulerJobHandle {
  id: string;
  pluginId: string;
  sessionKey: string;
  kind: string;
}

export type SessionCatalogProvider = Open<{
  id: string;
  label: string;
  list(params: Open<{ search?: string; limitPerHost?: number; onHost?: (host: Open) => void }>): Promise<Open[]>;
  read(params: Open<{ hostId: string; threadId: string }>): Promise<Open<{ items: Open[] }>>;
  continueSession?(params: Open): Promise<{ sessionKey: string }>;
  archive?(params: Open): Promise<{ ok: true }>;
}>;

export type SessionDiscussionState = "none" | "available" | "open";

export interface SessionDiscussionInfo {
  state: SessionDiscussionState;
  embedUrl?: string;
  openUrl?: string;
}

export interface SessionDiscussionProvider {
  id: string;
  info(params: { sessionKey: string; agentId: string }): Promise<SessionDiscussionInfo>;
  /** It must give the same discussion when it is called again. */
  open(params: { sessionKey: string; agentId: string }): Promise<SessionDiscussionInfo>;
}

export interface SessionApi {
  registerSessionExtension(extension: SessionExtension): void;
  registerSessionSchedulerJob(job: {
    id: string;
    sessionKey: string;
    kind: string;
    description?: string;
    cleanup?: Cleanup<{ jobId: string }>;
  }): SchedulerJobHandle | undefined;
  registerSessionAction(action: SessionAction): void;
  registerControlUiDescriptor(descriptor: ControlUiDescriptor): void;
  registerAgentEventSubscription(subscription: AgentEventSubscription): void;
  registerRuntimeLifecycle(lifecycle: {
    id: string;
    description?: string;
    cleanup?: Cleanup<{ runId?: string }>;
  }): void;
  registerSessionCatalog(provider: SessionCatalogProvider): void;
  registerWidgetPresenter(presenter: Open<{ target: string }>): void;
  registerBoardWidgetContentKind(definition: Open<{ kind: string; label: string }>): void;
}

/** Calls that act at once, and register nothing. They may be made after `register` has returned. */
export interface ActionApi {
  enqueueNextTurnInjection(injection: {
    sessionKey: string;
    agentId?: string;
    text: string;
    idempotencyKey?: string;
    placement?: "prepend_context" | "append_context";
    ttlMs?: number;
    metadata?: JsonValue;
  }): Promise<{ enqueued: boolean; id: string; sessionKey: string }>;
  sendSessionAttachment(
    params: Open<{ sessionKey: string; files: { path: string }[]; text?: string }>,
  ): Promise<{ ok: true; channel: string; deliveredTo: string; count: number } | { ok: false; error: string }>;
  scheduleSessionTurn(
    params: Open<{ sessionKey: string; message: string; tag?: string }>,
  ): Promise<SchedulerJobHandle | undefined>;
  unscheduleSessionTurnsByTag(params: {
    sessionKey: string;
    tag: string;
  }): Promise<{ removed: number; failed: number }>;
  emitAgentEvent(event: {
    runId: string;
    stream: string;
    data: JsonValue;
    sessionKey?: string;
  }): { emitted: true; stream: string } | { emitted: false; reason: string };
  setRunContext(patch: { runId: string; namespace: string; value?: JsonValue; unset?: boolean }): boolean;
  getRunContext(params: { runId: string; namespace: string }): JsonValue | undefined;
  clearRunContext(params: { runId: string; namespace?: string }): void;
}

type From<Names extends keyof (SessionApi & ActionApi)> = Pick<SessionApi & ActionApi, Names>;

/** The preferred spelling of the session methods. Each also stands flat on `api`, deprecated. */
export interface GroupedApi {
  session: {
    state: From<"registerSessionExtension">;
    workflow: From<
      | "enqueueNextTurnInjection"
      | "registerSessionSchedulerJob"
      | "sendSessionAttachment"
      | "scheduleSessionTurn"
      | "unscheduleSessionTurnsByTag"
    >;
    controls: From<"registerSessionAction" | "registerControlUiDescriptor">;
  };
  agent: { events: From<"registerAgentEventSubscription" | "emitAgentEvent"> };
  runContext: From<"setRunContext" | "getRunContext" | "clearRunContext">;
  lifecycle: From<"registerRuntimeLifecycle"> & InstanceLifecycle;
}

/** The end of one load of a plugin: at a reload, when it is disabled, or when the host closes. */
export interface InstanceLifecycle {
  readonly signal: AbortSignal;
  /** Callbacks run once, the last one first. It gives the way to take one back. */
  onDispose(dispose: () => Awaitable<void>): () => void;
}
