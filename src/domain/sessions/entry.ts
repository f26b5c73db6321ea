import type { Session } from "../config/agents.js";
import type { DeliveryOrigin } from "../contract/hooks.js";
import type { JsonValue } from "../contract/values.js";

/** What is stored of a session beside its transcript. A reset keeps the key, and gives it a new `sessionId`. */
export interface SessionEntry extends Session {
  readonly sessionId: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The transcript's length, and so the position of its next message. */
  readonly messageCount: number;
  /** How many messages its history has beside the transcript. */
  readonly asideCount?: number;
  /** A model sees `summary` in place of the messages before the position `keptFrom`. */
  readonly compaction?: { readonly summary: string; readonly keptFrom: number; readonly count: number };
  /** When its model last saved notes. A compaction clears it. */
  readonly memoryFlushAt?: number;
  /** Summed over the session's life. */
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  /** The size of the last request and its answer. */
  readonly totalTokens?: number;
  /** Who gave the last answer. */
  readonly modelProvider?: string;
  readonly model?: string;
  /** The harness that gave an answer last, and so may have a thread for it. */
  readonly agentHarnessId?: string;
  /** Each CLI backend's own session, by the backend's id. */
  readonly cliSessionIds?: Readonly<Record<string, string>>;
  /** What its turns use in place of the agent's settings. */
  readonly providerOverride?: string;
  readonly modelOverride?: string;
  readonly thinkingLevel?: string;
  readonly label?: string;
  /** The chat that it belongs to, if a channel's. */
  readonly chatType?: "direct" | "group" | "channel";
  readonly displayName?: string;
  /** Where a message for it goes that answers no inbound one. */
  readonly deliveryContext?: DeliveryOrigin;
  /** For a subagent's session, the one that asked for it. */
  readonly spawnedBy?: string;
  /** The plugin whose run began it, and which may delete it. */
  readonly pluginOwnerId?: string;
  /** By plugin, then by namespace. */
  readonly pluginExtensions?: Readonly<Record<string, Readonly<Record<string, JsonValue>>>>;
  /** The same way, the field of this entry that mirrors each extension. */
  readonly pluginExtensionSlotKeys?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** How many injections it has ever taken. */
  readonly injectionCount?: number;
  /** When a user's last message came. It is kept only while sessions are reset by idleness. */
  readonly lastInteractionAt?: number;
}

export const newEntry = ({ agentId, sessionKey }: Session, sessionId: string, now: number): SessionEntry => ({
  agentId,
  sessionKey,
  sessionId,
  createdAt: now,
  updatedAt: now,
  messageCount: 0,
});

/** The length of what people are shown: the transcript, and the asides among it. */
export const historyLength = ({ messageCount, asideCount = 0 }: SessionEntry): number => messageCount + asideCount;

/** What a plugin may write in each field. Those of the `host` it may not write at all. */
export const ENTRY_FIELDS: Readonly<Record<keyof SessionEntry, "host" | "text" | "number" | "state">> = {
  agentId: "host",
  sessionKey: "host",
  sessionId: "host",
  createdAt: "host",
  updatedAt: "host",
  lastInteractionAt: "host",
  messageCount: "host",
  asideCount: "host",
  injectionCount: "host",
  compaction: "host",
  memoryFlushAt: "host",
  pluginExtensionSlotKeys: "host",
  inputTokens: "number",
  outputTokens: "number",
  totalTokens: "number",
  modelProvider: "text",
  model: "text",
  agentHarnessId: "host",
  cliSessionIds: "host",
  providerOverride: "text",
  modelOverride: "text",
  thinkingLevel: "text",
  label: "text",
  chatType: "host",
  displayName: "text",
  deliveryContext: "host",
  spawnedBy: "text",
  pluginOwnerId: "host",
  pluginExtensions: "state",
};
