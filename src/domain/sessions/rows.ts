import type { Message } from "../contract/messages.js";
import type { AgentMessage, JsonValue } from "../contract/values.js";
import { definedFields, getIn, sameData } from "../data.js";
import { textOf } from "../turns/messages.js";
import type { SessionEntry } from "./entry.js";

export interface ProjectedExtension {
  readonly pluginId: string;
  readonly namespace: string;
  readonly value: JsonValue;
}

type Shown = "agentId" | "sessionId" | "createdAt" | "updatedAt" | "messageCount" | "label" | "spawnedBy";
type Use = "modelProvider" | "model" | "thinkingLevel" | "inputTokens" | "outputTokens" | "totalTokens";

/** What a client sees of a session. Its model is the one that was chosen for it, or else the one that last answered. */
export interface SessionRow extends Pick<SessionEntry, Shown | Use | "chatType" | "deliveryContext"> {
  readonly channel?: string;
  readonly key: string;
  readonly kind: "direct" | "group";
  readonly isMain: boolean;
  readonly displayName?: string;
  readonly compactionCount: number;
  readonly hasActiveRun?: boolean;
  readonly activeRunIds?: ReadonlyArray<string>;
  readonly pluginExtensions?: ReadonlyArray<ProjectedExtension>;
  readonly derivedTitle?: string;
  readonly lastMessagePreview?: string;
}

export const isMain = ({ agentId, sessionKey }: Pick<SessionEntry, "agentId" | "sessionKey">): boolean =>
  sessionKey === `agent:${agentId}:main`;

export const rowOf = (entry: SessionEntry): SessionRow => {
  const { agentId, sessionId, createdAt, updatedAt, messageCount, label, spawnedBy, thinkingLevel } = entry;
  const { inputTokens, outputTokens, totalTokens, chatType, deliveryContext } = entry;
  const known = {
    label,
    displayName: label ?? entry.displayName,
    chatType,
    channel: deliveryContext?.channel,
    deliveryContext,
    spawnedBy,
    modelProvider: entry.modelOverride ? entry.providerOverride : entry.modelProvider,
    model: entry.modelOverride ?? entry.model,
    thinkingLevel,
    inputTokens,
    outputTokens,
    totalTokens,
  };
  return {
    key: entry.sessionKey,
    kind: (chatType ?? "direct") === "direct" ? "direct" : "group",
    agentId,
    sessionId,
    isMain: isMain(entry),
    createdAt,
    updatedAt,
    messageCount,
    compactionCount: entry.compaction?.count ?? 0,
    ...definedFields(known),
  };
};

/** The host's bookkeeping may change with any release, and plugins' state is shown only as they project it. */
const UNSHOWN = [
  "asideCount",
  "compaction",
  "memoryFlushAt",
  "injectionCount",
  "pluginExtensions",
  "pluginExtensionSlotKeys",
] as const;

/** What a client gets of an entry that it has changed. The fields that plugins have added are there too. */
export interface ShownEntry extends Omit<SessionEntry, (typeof UNSHOWN)[number]> {}

export const shownEntry = (entry: SessionEntry): ShownEntry =>
  Object.fromEntries(Object.entries(entry).filter(([field]) => !UNSHOWN.some((name) => name === field))) as ShownEntry;

export interface PreviewItem {
  readonly role: string;
  readonly text: string;
}

/** The messages that have any text, each cut to `maxChars`. */
export const previewOf = (
  messages: ReadonlyArray<AgentMessage>,
  maxChars: number,
  mask = (text: string): string => text,
): ReadonlyArray<PreviewItem> =>
  messages.flatMap((message) => {
    const hasContent = typeof message.content === "string" || Array.isArray(message.content);
    // It is masked before the cut, which could leave part of a secret.
    const whole = hasContent ? mask(textOf(message as Pick<Message, "content">)).trim() : "";
    const text = whole.length > maxChars ? `${whole.slice(0, maxChars - 1).toWellFormed()}…` : whole;
    return text ? [{ role: message.role === "toolResult" ? "tool" : String(message.role), text }] : [];
  });

type ChangeReason = "create" | "delete" | "reset" | "compact" | "message" | "plugin-patch" | "patch";

/** Nothing for a change that no client can see. */
export const reasonFor = (before?: SessionEntry, after?: SessionEntry): ChangeReason | undefined => {
  if (!before || !after) return before ? "delete" : "create";
  const differs = (field: keyof SessionEntry): boolean => !sameData(getIn(before, [field]), getIn(after, [field]));
  if (differs("sessionId")) return "reset";
  if (differs("compaction")) return "compact";
  if (differs("messageCount")) return "message";
  if (differs("pluginExtensions")) return "plugin-patch";
  return sameData(rowOf(before), rowOf(after)) ? undefined : "patch";
};
