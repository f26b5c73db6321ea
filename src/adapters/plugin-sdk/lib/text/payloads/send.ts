/** Sends one payload as the several messages that a channel needs, in order, through the channel's own functions. */

import type { Untyped } from "../../../../../domain/contract/values.js";
import { createReplyToFanout } from "../../outbound/adapter-parts.js";
import { type OutboundReplyPayload, resolveOutboundMediaUrls, resolveSendableOutboundReplyParts } from "./content.js";

/** Told of each message before the next is sent, so that a later failure loses no record of it. */
type OnResult<Result> = (result: Result) => Promise<void> | void;

type Caption = { mediaUrl: string; caption?: string };
type OnMediaError = (failure: Caption & { error: unknown; index: number; isFirst: boolean }) => Promise<void> | void;

export const resolveTextChunksWithFallback = (text: string, chunks: readonly string[]): string[] =>
  chunks.length > 0 ? [...chunks] : text ? [text] : [];

export const sendPayloadTextChunkSequence = async <Result>(params: {
  chunks: readonly string[];
  send: (input: { text: string; index: number; isFirst: boolean }) => Promise<Result>;
  onResult?: OnResult<Result>;
}): Promise<Result | undefined> => {
  let last: Result | undefined;
  for (const [index, text] of params.chunks.entries()) {
    last = await params.send({ text, index, isFirst: index === 0 });
    await params.onResult?.(last);
  }
  return last;
};

interface MediaSequence<Result> {
  /** Goes with the first item. */
  text: string;
  mediaUrls: readonly string[];
  send: (input: { text: string; mediaUrl: string; index: number; isFirst: boolean }) => Promise<Result>;
  onResult?: OnResult<Result>;
}

export const sendPayloadMediaSequence = async <Result>(params: MediaSequence<Result>): Promise<Result | undefined> => {
  const first = params.mediaUrls.findIndex(Boolean);
  let last: Result | undefined;
  for (const [index, mediaUrl] of params.mediaUrls.entries()) {
    if (!mediaUrl) continue;
    last = await params.send({ text: index === first ? params.text : "", mediaUrl, index, isFirst: index === first });
    await params.onResult?.(last);
  }
  return last;
};

export const sendPayloadMediaSequenceOrFallback = async <Result>(
  params: MediaSequence<Result> & { fallbackResult: Result; sendNoMedia?: () => Promise<Result> },
): Promise<Result> => {
  if (params.mediaUrls.some(Boolean)) return (await sendPayloadMediaSequence(params)) ?? params.fallbackResult;
  return params.sendNoMedia ? params.sendNoMedia() : params.fallbackResult;
};

export const sendPayloadMediaSequenceAndFinalize = async <Sent, Result>(
  params: MediaSequence<Sent> & { finalize: () => Promise<Result> },
): Promise<Result> => {
  await sendPayloadMediaSequence(params);
  return params.finalize();
};

export const sendPayloadWithChunkedTextAndMedia = async <Context extends { payload: object }, Result>(params: {
  ctx: Context;
  textChunkLimit?: number;
  chunker?: ((text: string, limit: number) => string[]) | null;
  sendText: (ctx: Context & { text: string }) => Promise<Result>;
  sendMedia: (ctx: Context & { text: string; mediaUrl: string }) => Promise<Result>;
  emptyResult: Result;
  onResult?: OnResult<Result>;
}): Promise<Result> => {
  const { ctx, textChunkLimit, chunker, onResult } = params;
  const payload: OutboundReplyPayload = ctx.payload;
  const [text, mediaUrls] = [payload.text ?? "", resolveOutboundMediaUrls(payload)];
  const last = mediaUrls.some(Boolean)
    ? await sendPayloadMediaSequence({
        text,
        mediaUrls,
        onResult,
        send: ({ text, mediaUrl }) => params.sendMedia({ ...ctx, text, mediaUrl }),
      })
    : await sendPayloadTextChunkSequence({
        chunks: resolveTextChunksWithFallback(
          text,
          text && textChunkLimit && chunker ? chunker(text, textChunkLimit) : [],
        ),
        onResult,
        send: ({ text }) => params.sendText({ ...ctx, text }),
      });
  return last ?? params.emptyResult;
};

/** `sendPayload` for an adapter that has only `sendText` and `sendMedia`. Each message is reported once. */
export const sendTextMediaPayload = (params: { channel: string; ctx: Untyped; adapter: Untyped }): Promise<Untyped> => {
  const { ctx, adapter } = params;
  const nextReplyToId = createReplyToFanout(ctx);
  const through = (method: "sendText" | "sendMedia") => async (part: object) => {
    let isReported = false;
    const onDeliveryResult = async (result: unknown): Promise<void> => {
      isReported = true;
      await ctx.onDeliveryResult?.(result);
    };
    const result = await adapter[method]({ ...part, replyToId: nextReplyToId(), onDeliveryResult });
    if (!isReported) await onDeliveryResult(result);
    return result;
  };
  return sendPayloadWithChunkedTextAndMedia({
    ctx,
    textChunkLimit: adapter.textChunkLimit,
    chunker: adapter.chunker && ((text, limit) => adapter.chunker(text, limit, { formatting: ctx.formatting })),
    sendText: through("sendText"),
    sendMedia: through("sendMedia"),
    emptyResult: { channel: params.channel, messageId: "" },
  });
};

/** With `onError`, an item that fails does not stop the others. */
export const sendMediaWithLeadingCaption = async (params: {
  mediaUrls: string[];
  caption: string;
  send: (payload: Caption) => Promise<void>;
  onError?: OnMediaError;
}): Promise<boolean> => {
  for (const [index, mediaUrl] of params.mediaUrls.entries()) {
    const item = { mediaUrl, caption: index === 0 ? params.caption : undefined };
    try {
      await params.send(item);
    } catch (error) {
      if (!params.onError) throw error;
      await params.onError({ ...item, error, index, isFirst: index === 0 });
    }
  }
  return params.mediaUrls.length > 0;
};

export const deliverTextOrMediaReply = async (params: {
  payload: OutboundReplyPayload;
  text: string;
  chunkText?: (text: string) => readonly string[];
  sendText: (text: string) => Promise<void>;
  sendMedia: (payload: Caption) => Promise<void>;
  onMediaError?: OnMediaError;
}): Promise<"empty" | "text" | "media"> => {
  const { text, sendMedia: send, onMediaError: onError } = params;
  const { mediaUrls } = resolveSendableOutboundReplyParts(params.payload);
  if (await sendMediaWithLeadingCaption({ mediaUrls, caption: text, send, onError })) return "media";
  const chunks = text ? resolveTextChunksWithFallback(text, params.chunkText?.(text) ?? []).filter(Boolean) : [];
  for (const chunk of chunks) await params.sendText(chunk);
  return chunks.length > 0 ? "text" : "empty";
};

export const formatTextWithAttachmentLinks = (text: string | undefined, mediaUrls: string[]): string =>
  [text?.trim(), mediaUrls.map((url) => `Attachment: ${url}`).join("\n")].filter(Boolean).join("\n\n");

/** For channels that cannot upload. False if there was nothing to send. */
export const deliverFormattedTextWithAttachments = async (params: {
  payload: OutboundReplyPayload;
  send: (message: { text: string; replyToId?: string }) => Promise<void>;
}): Promise<boolean> => {
  const text = formatTextWithAttachmentLinks(params.payload.text, resolveOutboundMediaUrls(params.payload));
  if (text) await params.send({ text, replyToId: params.payload.replyToId });
  return text !== "";
};
