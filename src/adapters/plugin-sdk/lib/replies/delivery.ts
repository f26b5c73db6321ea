/** Takes a turn's replies through a channel's `delivery`, so that each outgoing hook runs once for each. */

import type { InboundContext, ReplyKind } from "../../../../domain/contract/channel-host.js";
import type { Awaitable, ReplyPayload } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import { findHost } from "../host.js";
import { resolveMessageReceiptPrimaryId } from "../outbound/receipts.js";
import { type BufferedDispatchParams, SCREENS_ITSELF } from "./dispatch.js";
import { observe, type ReplyDispatcherWithTypingOptions, type ReplyDispatchRuntimeInfo } from "./dispatcher.js";
import { type DurableInboundReplyDeliveryOptions, deliverInboundReplyWithMessageSendContext } from "./durable.js";
import {
  type ChannelDeliveryOutcome,
  type ChannelDeliveryResult,
  isChannelPartialDeliveryError,
  wasNeverSent,
} from "./results.js";
import { outgoingOf, screenMessage, screenPayload } from "./screens.js";

type Info = ReplyDispatchRuntimeInfo;
type Result = ChannelDeliveryResult | undefined;
type Deliver = (payload: ReplyPayload, info: Info) => Awaitable<Result> | Promise<void>;
type Durable = false | DurableInboundReplyDeliveryOptions;

export interface ChannelEventDeliveryAdapter {
  /** Null drops the reply. */
  preparePayload?: (payload: ReplyPayload, info: Info) => Awaitable<ReplyPayload | null>;
  deliver?: Deliver;
  /** In place of `deliver`, for a channel that runs `message_sending` itself. */
  deliverWithProviderMessageSending?: Deliver;
  /** Sends a final reply through the outbound adapter, where the channel has one. */
  durable?: Durable | ((payload: ReplyPayload, info: Info) => Awaitable<Durable>);
  /** Has `message_sent` fired for what `deliver` sends. */
  observeMessageSent?: true;
  onDelivered?: (payload: ReplyPayload, info: Info, result: Result) => Awaitable<void>;
  onError?: (error: unknown, info: Info) => void;
}

export interface Delivering {
  channel: string;
  accountId?: string;
  ctxPayload: InboundContext;
  delivery: ChannelEventDeliveryAdapter;
  dispatcherOptions?: Partial<ReplyDispatcherWithTypingOptions>;
}

type Options = BufferedDispatchParams["dispatcherOptions"];

/**
 * `routed` puts `message_sending` after `preparePayload`, and tells `onDelivered` of what a hook has cancelled.
 * `finalized` waits for the sends that end later, and rejects if one of them failed.
 */
export const planDelivery = (
  turn: Delivering,
  { routed, runId }: { routed: boolean; runId: () => string | undefined },
): { options: Options; finalized: () => Promise<void> } => {
  const { delivery, ctxPayload, dispatcherOptions: own = {} } = turn;
  const send = delivery.deliverWithProviderMessageSending ?? delivery.deliver;
  if (!send) {
    throw Object.assign(new Error("The turn has no way to reply. Give it delivery.deliver."), { code: "turn_invalid" });
  }
  const host = findHost();
  const going = () => ({
    ...outgoingOf(ctxPayload, runId()),
    channel: turn.channel,
    accountId: turn.accountId ?? ctxPayload.AccountId,
  });
  const endings: Array<() => Promise<unknown>> = [];
  // Which way such a reply goes is known only once it is prepared, and the host screens those that it sends.
  const mayBeDurable = (kind: ReplyKind): boolean => kind === "final" && !!delivery.durable;

  const report = (payload: ReplyPayload, sent: ChannelDeliveryOutcome | undefined, error?: string): void => {
    if (!delivery.observeMessageSent || sent?.visibleReplySent === false) return;
    const messageId = (sent?.receipt && resolveMessageReceiptPrimaryId(sent.receipt)) ?? sent?.messageIds?.[0];
    host?.channels.reportSent(
      { content: sent?.content ?? payload.text ?? "", success: error === undefined, error, messageId },
      going(),
    );
  };

  const fail = (payload: ReplyPayload, error: unknown): never => {
    const seen = isChannelPartialDeliveryError(error) ? error.deliveryResult : undefined;
    if (!wasNeverSent(error)) report(payload, seen, formatErrorMessage(error));
    throw error;
  };

  const settle = async (payload: ReplyPayload, info: Info, result: Result): Promise<Result> => {
    await delivery.onDelivered?.(payload, info, result);
    return result;
  };

  const suppress = (payload: ReplyPayload, info: Info, reason: string): Promise<Result> =>
    settle(payload, info, { visibleReplySent: false, suppression: { reason } });

  const sendDirectly = async (payload: ReplyPayload, info: Info): Promise<Result> => {
    const succeed = (result: Result): Promise<Result> => {
      report(payload, result);
      return settle(payload, info, result);
    };
    const sending = async () => (await send.call(delivery, payload, info)) as Result;
    const result = await sending().catch((error) => fail(payload, error));
    if (!result?.finalization) return succeed(result);
    const { finalization, ...first } = result;
    // It is awaited after the dispatch, and must not count as unhandled until then.
    finalization.catch(() => {});
    endings.push(() =>
      finalization.then(
        (last) => succeed({ ...first, ...last }),
        (error) => fail(payload, error),
      ),
    );
    return result;
  };

  const sendDurably = async (payload: ReplyPayload, info: Info): Promise<Result> => {
    const options = typeof delivery.durable === "function" ? await delivery.durable(payload, info) : delivery.durable;
    if (!options) return undefined;
    const { channel, accountId } = turn;
    const sent = await deliverInboundReplyWithMessageSendContext({
      ...options,
      channel,
      accountId,
      ctxPayload,
      payload,
      info,
      runId: runId(),
    });
    if (sent.status === "failed") throw sent.error;
    return "delivery" in sent ? settle(payload, info, sent.delivery) : undefined;
  };

  const deliver = async (given: ReplyPayload, info: Info): Promise<Result> => {
    const prepared = delivery.preparePayload ? await delivery.preparePayload(given, info) : given;
    if (!prepared) return suppress(given, info, "no_visible_payload");
    const isUnscreened = mayBeDurable(info.kind);
    const durable = isUnscreened && (await sendDurably(prepared, info));
    if (durable) return durable;
    const screened = isUnscreened ? await screenPayload(prepared, info.kind, going()) : prepared;
    if (!screened) return suppress(prepared, info, "cancelled_by_reply_payload_sending_hook");
    const isDue = routed ? !delivery.deliverWithProviderMessageSending : isUnscreened && !own.beforeDeliver;
    const payload = isDue ? await screenMessage(screened, going()) : screened;
    return payload ? sendDirectly(payload, info) : suppress(screened, info, "cancelled_by_message_sending_hook");
  };

  const routing: Partial<Options> = {
    // With any stage here the dispatcher leaves `message_sending` to `deliver`.
    beforeDeliver: own.beforeDeliver ?? ((payload) => payload),
    onBeforeDeliverCancelled: async (payload, info) => {
      await observe("onBeforeDeliverCancelled", () => own.onBeforeDeliverCancelled?.(payload, info));
      await suppress(payload, info, "cancelled_by_reply_payload_sending_hook");
    },
  };

  return {
    options: { ...own, ...(routed && routing), deliver, onError: delivery.onError, [SCREENS_ITSELF]: mayBeDurable },
    finalized: async () => {
      const failures: unknown[] = [];
      for (const ending of endings) await ending().catch((error) => failures.push(error));
      if (failures.length > 0) throw failures[0];
    },
  };
};
