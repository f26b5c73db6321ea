import { uniqueStrings } from "../coerce/lists.js";
import { normalizeOptionalString } from "../coerce/strings.js";

export type MessageReceiptPartKind = "text" | "media" | "voice" | "poll" | "card" | "preview" | "unknown";

/** What a platform answered to one send. */
export interface MessageReceiptSourceResult {
  /** The adapter chose not to send. It never stands for a send whose fate is unknown. */
  outcome?: "not_sent";
  channel?: string;
  messageId?: string;
  target?: { kind: "chat" | "channel" | "room" | "conversation"; id: string };
  chatId?: string;
  channelId?: string;
  roomId?: string;
  conversationId?: string;
  toJid?: string;
  pollId?: string;
  timestamp?: number;
  meta?: Record<string, unknown>;
}

export interface MessageReceiptPart {
  platformMessageId: string;
  kind: MessageReceiptPartKind;
  index: number;
  threadId?: string;
  replyToId?: string;
  raw?: MessageReceiptSourceResult;
}

/** The platform's messages that make up one send. */
export interface MessageReceipt {
  primaryPlatformMessageId?: string;
  platformMessageIds: string[];
  parts: MessageReceiptPart[];
  threadId?: string;
  replyToId?: string;
  editToken?: string;
  deleteToken?: string;
  sentAt: number;
  raw?: readonly MessageReceiptSourceResult[];
}

export type ReceiptInput = MessageReceiptSourceResult & { receipt?: MessageReceipt };

type Placement = { threadId?: string; replyToId?: string };

const placed = (threadId: string | undefined, replyToId: string | undefined): Placement => ({
  ...(threadId ? { threadId } : {}),
  ...(replyToId ? { replyToId } : {}),
});

const distinct = (ids: ReadonlyArray<string | undefined>): string[] =>
  uniqueStrings(ids.flatMap((id) => normalizeOptionalString(id) ?? []));

export const listMessageReceiptPlatformIds = (receipt: MessageReceipt): string[] =>
  distinct(receipt.platformMessageIds);

export const resolveMessageReceiptPrimaryId = (receipt: MessageReceipt): string | undefined =>
  platformIdsOf({ receipt })[0];

/** A chat's or a room's id says where a message went, and is never taken for the message's own. */
export const platformIdsOf = ({ receipt, outcome, messageId, pollId }: ReceiptInput): string[] => {
  if (outcome === "not_sent") return [];
  if (!receipt) return distinct([messageId, pollId]).slice(0, 1);
  const { primaryPlatformMessageId, platformMessageIds, parts } = receipt;
  return distinct([primaryPlatformMessageId, ...platformMessageIds, ...parts.map((part) => part.platformMessageId)]);
};

/** The thread that the platform reports wins over the one asked for. If it reports several, the whole has none. */
export const createMessageReceiptFromOutboundResults = (
  params: Placement & { results: readonly ReceiptInput[]; kind?: MessageReceiptPartKind; sentAt?: number },
): MessageReceipt => {
  const { results, kind = "unknown", replyToId } = params;
  const asked = normalizeOptionalString(params.threadId);
  const sent = results.filter(({ outcome }) => outcome !== "not_sent");
  const receipts = sent.flatMap((result) => result.receipt ?? []);
  const threads = distinct(
    receipts.flatMap(({ parts, threadId }) =>
      parts.length > 0 ? parts.map((part) => part.threadId ?? threadId) : [threadId],
    ),
  );

  const parts = sent.flatMap((raw, index): MessageReceiptPart[] => {
    const { receipt } = raw;
    if (!receipt)
      return platformIdsOf(raw).map((id) => ({ platformMessageId: id, kind, index, ...placed(asked, replyToId), raw }));
    const thread = normalizeOptionalString(receipt.threadId) ?? asked;
    if (receipt.parts.length === 0)
      return receipt.platformMessageIds.map((id, at) => ({
        platformMessageId: id,
        kind,
        index: at,
        ...placed(thread, replyToId),
      }));
    // Where some parts name what they answer, the others answer nothing.
    const answered = receipt.parts.some((part) => part.replyToId) ? undefined : replyToId;
    return receipt.parts.map((part, at) => ({
      ...part,
      index: part.index ?? at,
      ...placed(normalizeOptionalString(part.threadId) ?? thread, part.replyToId || answered),
    }));
  });

  const ids = distinct(results.flatMap(platformIdsOf));
  return {
    ...(ids[0] ? { primaryPlatformMessageId: ids[0] } : {}),
    platformMessageIds: ids,
    parts,
    ...placed(threads.length > 1 ? undefined : (threads[0] ?? asked), replyToId ?? receipts[0]?.replyToId),
    sentAt: params.sentAt ?? receipts[0]?.sentAt ?? Date.now(),
    raw: results,
  };
};

export const createPreviewMessageReceipt = (
  params: Placement & { id: unknown; sentAt?: number; raw?: unknown },
): MessageReceipt => {
  const id = String(params.id);
  const placement = placed(params.threadId, params.replyToId);
  return {
    primaryPlatformMessageId: id,
    platformMessageIds: [id],
    parts: [{ platformMessageId: id, kind: "preview", index: 0, ...placement }],
    ...placement,
    sentAt: params.sentAt ?? Date.now(),
    ...(params.raw === undefined ? {} : { raw: [{ meta: { raw: params.raw } }] }),
  };
};
