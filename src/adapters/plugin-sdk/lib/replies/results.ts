/** What became of replies: of one send, and of all that a message was answered with. */

import type { ReplyCounts, ReplyKind } from "../../../../domain/contract/channel-host.js";
import type { Open } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { formatErrorMessage } from "../errors/format.js";
import {
  createMessageReceiptFromOutboundResults,
  type MessageReceipt,
  type MessageReceiptPartKind,
  type ReceiptInput,
} from "../outbound/receipts.js";

export interface ChannelDeliveryOutcome {
  messageIds?: string[];
  receipt?: MessageReceipt;
  threadId?: string;
  replyToId?: string;
  /** False only if the reader saw nothing at all. */
  visibleReplySent?: boolean;
  /** The text as the platform took it. */
  content?: string;
}

export interface ChannelDeliveryResult extends ChannelDeliveryOutcome {
  suppression?: Open<{ reason: string }>;
  /** The same send's later end, such as a card's last edit. Its members replace these. */
  finalization?: Promise<ChannelDeliveryOutcome>;
}

export const createAcceptedChannelDeliveryResult = (params: {
  results?: ReadonlyArray<ReceiptInput>;
  deliveryResults?: ReadonlyArray<ChannelDeliveryOutcome>;
  kind?: MessageReceiptPartKind;
  replyToId?: string;
  content?: string;
}): ChannelDeliveryOutcome & { messageIds: string[]; receipt: MessageReceipt; visibleReplySent: true } => {
  const { results = [], deliveryResults = [], kind, replyToId, content } = params;
  const more = deliveryResults.flatMap(({ receipt, messageIds = [] }): ReceiptInput[] =>
    receipt ? [{ receipt }] : messageIds.map((messageId) => ({ messageId })),
  );
  const receipt = createMessageReceiptFromOutboundResults({ results: [...results, ...more], kind, replyToId });
  return {
    messageIds: receipt.platformMessageIds,
    receipt,
    visibleReplySent: true,
    ...(content !== undefined && { content }),
  };
};

const PARTIAL = "CHANNEL_PARTIAL_DELIVERY";

export interface ChannelPartialDeliveryError extends Error {
  code: typeof PARTIAL;
  deliveryResult: ChannelDeliveryOutcome & { visibleReplySent: true };
}

/** For a send that failed after some of it was seen. */
export const createChannelPartialDeliveryError = (
  cause: unknown,
  deliveryResult: ChannelPartialDeliveryError["deliveryResult"],
): ChannelPartialDeliveryError & { sentBeforeError: true; visibleReplySent: true } =>
  Object.assign(new Error(formatErrorMessage(cause), { cause }), {
    code: PARTIAL,
    deliveryResult,
    sentBeforeError: true,
    visibleReplySent: true,
  } as const);

export const isChannelPartialDeliveryError = (error: unknown): error is ChannelPartialDeliveryError =>
  getIn(error, ["code"]) === PARTIAL && getIn(error, ["deliveryResult", "visibleReplySent"]) === true;

/** The channel says that it never reached its platform. Any other failure may have been seen. */
export const wasNeverSent = (error: unknown): boolean =>
  getIn(error, ["code"]) === "OPENCLAW_PLATFORM_MESSAGE_NOT_DISPATCHED";

export type ReplyFate = "delivered" | "deliveredNotVisible" | "cancelled" | "failedBeforeSend" | "failedAfterSend";

export interface ReplyDispatchReceipt {
  counts: Record<ReplyKind, Record<ReplyFate, number>>;
  /** A send whose fate is unknown counts as seen, so that nobody sends it again. */
  anyVisibleDelivered: boolean;
  hasPendingDelivery?: true;
}

export const byKind = <T>(make: (kind: ReplyKind) => T): Record<ReplyKind, T> => ({
  tool: make("tool"),
  block: make("block"),
  final: make("final"),
});

type Dispatched =
  | Open<{
      queuedFinal?: boolean;
      counts?: Partial<ReplyCounts>;
      settledReceipt?: {
        anyVisibleDelivered: boolean;
        counts: Partial<Record<ReplyKind, { delivered: number; failedAfterSend: number }>>;
      };
    }>
  | null
  | undefined;

type Signals = { observedReplyDelivery?: boolean; fallbackDelivered?: boolean; deliverySummaryDelivered?: boolean };

/** What was delivered, where that is known, and else what was queued. */
export const resolveInboundReplyDispatchCounts = (result: Dispatched): ReplyCounts =>
  byKind(
    (kind) => (result?.settledReceipt ? result.settledReceipt.counts[kind]?.delivered : result?.counts?.[kind]) ?? 0,
  );

export const hasFinalInboundReplyDispatch = (result: Dispatched, signals: Signals = {}): boolean => {
  const receipt = result?.settledReceipt;
  const hasOther = receipt ? (receipt.counts.final?.failedAfterSend ?? 0) > 0 : result?.queuedFinal === true;
  return (
    !!(signals.fallbackDelivered || signals.deliverySummaryDelivered) ||
    hasOther ||
    resolveInboundReplyDispatchCounts(result).final > 0
  );
};

export const hasVisibleInboundReplyDispatch = (result: Dispatched, signals: Signals = {}): boolean =>
  [
    result?.observedReplyDelivery,
    signals.observedReplyDelivery,
    signals.fallbackDelivered,
    signals.deliverySummaryDelivered,
  ].includes(true) ||
  (result?.settledReceipt?.anyVisibleDelivered ??
    (result?.queuedFinal === true ||
      Object.values(resolveInboundReplyDispatchCounts(result)).some((count) => count > 0)));

/** The key under which a dispatch's result says how its run ended. */
export const RUN_OUTCOME = Symbol.for("chela.replies.runOutcome");

/** Nothing if the message started no run. */
export const readAgentRunTerminalOutcome = (result: unknown): "completed" | "failed" | undefined =>
  typeof result === "object" && result !== null ? Reflect.get(result, RUN_OUTCOME) : undefined;
