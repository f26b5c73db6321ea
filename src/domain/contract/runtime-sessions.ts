import type { AgentMessage, Awaitable, Open, OpenClawConfig } from "./values.js";

export type AgentEventPayload = Open<{ runId: string; seq: number; ts: number; stream: string; data: Open }>;

interface SessionIds {
  agentId: string;
  sessionKey: string;
  sessionId: string;
}

export interface SessionTranscriptUpdate extends SessionIds {
  target: SessionIds;
  message: AgentMessage;
  /** From 1. */
  messageSeq: number;
}

/** Each gives the way to stop. A listener also ends with its load of the plugin. */
export interface EventsRuntime {
  onAgentEvent(listener: (event: AgentEventPayload) => unknown): () => void;
  onSessionTranscriptUpdate(listener: (update: SessionTranscriptUpdate) => unknown): () => void;
}

export type RuntimeSessionEntry = Open<{ sessionId: string; updatedAt: number }>;

/** There is one store, so `storePath` is accepted and has no effect. */
type Address = Open<{ sessionKey: string; agentId?: string; storePath?: string }>;

type Update = (
  entry: RuntimeSessionEntry,
  context: { existingEntry?: RuntimeSessionEntry },
) => Awaitable<Partial<RuntimeSessionEntry> | null | undefined>;

export type SessionEntryPatch = Address & {
  /** It is called again if a field that it changes was changed by another in the meantime. */
  update: Update;
  /** What a session that does not exist starts from. Without it, such a session is left alone. */
  fallbackEntry?: Partial<RuntimeSessionEntry>;
  /** Leaves `updatedAt` as it is. */
  preserveActivity?: boolean;
  /** `update` gives the whole entry, so a field that it leaves out is removed. */
  replaceEntry?: boolean;
  /** Called just before the commit. It throws to stop it. */
  assertCommitAllowed?: () => void;
};

export interface CreatedSession {
  key: string;
  agentId: string;
  sessionId: string;
  entry: RuntimeSessionEntry;
}

export interface AgentSessionRuntime {
  /** It rejects if the key has a session. If `afterCreate` fails, the session is deleted again. */
  createSessionEntry(
    params: Open<{
      key: string;
      agentId?: string;
      label?: string;
      initialEntry?: Open;
      afterCreate?(created: CreatedSession): Awaitable<{ pluginExtensions?: Open } | void>;
    }>,
  ): Promise<CreatedSession>;
  /** Runs `work` as a request, which drains wait for. Its signal aborts if this host resets or deletes the session. */
  runWithWorkAdmission<A>(
    params: Address & { signal?: AbortSignal },
    work: (signal: AbortSignal) => Awaitable<A>,
  ): Promise<A>;
  resolveStorePath(store?: string, options?: Open<{ agentId?: string; cfg?: OpenClawConfig }>): string;
  getSessionEntry(params: Address): RuntimeSessionEntry | undefined;
  listSessionEntries(params?: Open<{ agentId?: string }>): { sessionKey: string; entry: RuntimeSessionEntry }[];
  patchSessionEntry(params: SessionEntryPatch): Promise<RuntimeSessionEntry | null>;
  updateSessionStoreEntry(params: Address & { update: Update }): Promise<RuntimeSessionEntry | null>;
  upsertSessionEntry(params: Address & { entry: Partial<RuntimeSessionEntry> }): Promise<void>;
}
