/** A final reply that goes out through the channel's outbound adapter, which the host drives. */

import type { InboundContext, ReplyKind } from "../../../../domain/contract/channel-host.js";
import type { Open, ReplyPayload } from "../../../../domain/contract/values.js";
import type { DurableFinalDeliveryRequirementMap } from "../outbound/capabilities.js";
import { requireHost } from "../require-host.js";
import {
  type ChannelDeliveryResult,
  createAcceptedChannelDeliveryResult,
  createChannelPartialDeliveryError,
} from "./results.js";
import { outgoingOf } from "./screens.js";

/** A null means none, where a missing member is taken from the message. */
export type DurableInboundReplyDeliveryOptions = Open<{
  to?: string | null;
  replyToId?: string | null;
  threadId?: string | number | null;
  silent?: boolean;
  mediaAccess?: Open<{ localRoots?: ReadonlyArray<string> }>;
  requiredCapabilities?: DurableFinalDeliveryRequirementMap;
}>;

export type DurableInboundReplyDeliveryParams = DurableInboundReplyDeliveryOptions & {
  channel: string;
  accountId?: string;
  ctxPayload: InboundContext;
  payload: ReplyPayload;
  info: { kind: ReplyKind };
  runId?: string;
};

export type DurableInboundReplyDeliveryResult =
  | { status: "not_applicable"; reason: "non_final" }
  | {
      status: "unsupported";
      reason: "missing_channel" | "missing_target" | "missing_outbound_handler" | "capability_mismatch";
      capability?: string;
    }
  | { status: "handled_visible"; delivery: ChannelDeliveryResult }
  | { status: "handled_no_send"; reason: "no_visible_result"; delivery: ChannelDeliveryResult }
  | { status: "failed"; error: unknown; sentBeforeError?: true };

/** The host runs all three outgoing hooks. A result that is neither handled nor failed has run none. */
export const deliverInboundReplyWithMessageSendContext = async (
  params: DurableInboundReplyDeliveryParams,
): Promise<DurableInboundReplyDeliveryResult> => {
  const { ctxPayload: ctx, payload } = params;
  if (params.info.kind !== "final") return { status: "not_applicable", reason: "non_final" };
  const { channels } = requireHost("deliverInboundReplyWithMessageSendContext");
  const plugin = channels.find(params.channel);
  if (!plugin) return { status: "unsupported", reason: "missing_channel" };
  const to = params.to?.trim() || ctx.OriginatingTo?.trim() || ctx.To?.trim();
  if (!to) return { status: "unsupported", reason: "missing_target" };
  const { message, outbound } = plugin as Open;
  if (!message?.send?.text && !outbound?.sendText) return { status: "unsupported", reason: "missing_outbound_handler" };
  const declared = message?.durableFinal?.capabilities ?? outbound?.deliveryCapabilities?.durableFinal ?? {};
  const lacking = Object.entries(params.requiredCapabilities ?? {}).find(
    ([name, needed]) => needed && declared[name] !== true,
  );
  if (lacking) return { status: "unsupported", reason: "capability_mismatch", capability: lacking[0] };

  const { replyToId = payload.replyToId ?? ctx.ReplyToIdFull ?? ctx.ReplyToId, threadId = ctx.MessageThreadId } =
    params;
  const { results, error } = await channels.send({
    ...outgoingOf(ctx, params.runId),
    channel: plugin.id,
    to,
    accountId: params.accountId ?? ctx.AccountId,
    replyToId: replyToId ?? undefined,
    threadId: threadId ?? undefined,
    payloads: [replyToId === null ? { ...payload, replyToId: undefined } : payload],
    silent: params.silent,
    mediaLocalRoots: params.mediaAccess?.localRoots,
  });
  const delivery =
    results.length > 0 && createAcceptedChannelDeliveryResult({ results, replyToId: replyToId ?? undefined });
  if (error) {
    const cause = Object.assign(new Error(error.message), error);
    return delivery
      ? { status: "failed", error: createChannelPartialDeliveryError(cause, delivery), sentBeforeError: true }
      : { status: "failed", error: cause };
  }
  const reason = "no_visible_result";
  return delivery
    ? { status: "handled_visible", delivery }
    : { status: "handled_no_send", reason, delivery: { visibleReplySent: false, suppression: { reason } } };
};
