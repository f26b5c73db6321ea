/** The outgoing hooks, for replies that a channel delivers itself. Outside a host there are none. */

import type { InboundContext, Outgoing, ReplyKind } from "../../../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../../../domain/contract/values.js";
import { isText } from "../../../../domain/data.js";
import { findHost } from "../host.js";

/** Where the replies to a message go. */
export const outgoingOf = (ctx: InboundContext, runId?: string): Outgoing => ({
  channel: (ctx.OriginatingChannel ?? ctx.Surface ?? ctx.Provider ?? "").trim().toLowerCase(),
  to: ctx.OriginatingTo ?? (ctx.ChatType === "direct" ? (ctx.From ?? ctx.To) : (ctx.To ?? ctx.From)) ?? "",
  accountId: ctx.AccountId,
  threadId: ctx.MessageThreadId,
  replyToId: ctx.ReplyToId,
  sessionKey: ctx.SessionKey,
  runId,
});

/** `reply_payload_sending`. Null if it cancels the reply, or leaves nothing of it. */
export const screenPayload = async (
  payload: ReplyPayload,
  kind: ReplyKind,
  going: Outgoing,
): Promise<ReplyPayload | null> => {
  const host = findHost();
  return host ? ((await host.channels.screenPayload(payload, kind, going)) ?? null) : payload;
};

/** `message_sending`, likewise. It hears only of text. */
export const screenMessage = async (payload: ReplyPayload, going: Outgoing): Promise<ReplyPayload | null> => {
  const host = findHost();
  if (!host || !isText(payload.text)) return payload;
  return (await host.channels.screenMessage(payload, going)) ?? null;
};
