/** What a reply payload holds. */

import type { ReplyPayload as HostPayload } from "../../../../../domain/contract/values.js";
import { isRecord, isText } from "../../../../../domain/data.js";
import { filterStringEntries, normalizeStringEntries } from "../../coerce/lists.js";
import { asOptionalRecord } from "../../coerce/records.js";
import { readStringValue } from "../../coerce/strings.js";
import { hasLegacyInteractiveReplyBlocks, hasMessagePresentationBlocks } from "../presentation/normalize.js";
import { normalizeOutboundLocation, type OutboundLocation } from "./location.js";

export interface ReplyPayloadTtsSupplement {
  spokenText: string;
  visibleTextAlreadyDelivered?: boolean;
}

export interface ReplyPayload extends Omit<HostPayload, "trustedLocalMedia"> {
  fallbackText?: { text: string; replacesPayloadIndex?: number };
  /** The text says all that the presentation does, so a channel shows one or the other. */
  presentationTextMode?: "fallback";
  sensitiveMedia?: boolean;
  videoAsNote?: boolean;
  location?: OutboundLocation;
  replyToTag?: boolean;
  btw?: { question: string };
  spokenText?: string;
  ttsSupplement?: ReplyPayloadTtsSupplement;
  isCommentary?: boolean;
  isCompactionNotice?: boolean;
  isFallbackNotice?: boolean;
  isStatusNotice?: boolean;
}

export type OutboundReplyPayload = ReplyPayload;

export type WithMedia = Pick<ReplyPayload, "mediaUrl" | "mediaUrls">;

export const resolveOutboundMediaUrls = (payload: WithMedia): string[] =>
  payload.mediaUrls?.some(isText) ? payload.mediaUrls : payload.mediaUrl ? [payload.mediaUrl] : [];

export const countOutboundMedia = (payload: WithMedia): number => resolveOutboundMediaUrls(payload).length;

export const hasOutboundMedia = (payload: WithMedia): boolean => countOutboundMedia(payload) > 0;

export const hasOutboundText = (payload: { text?: string }, options?: { trim?: boolean }): boolean =>
  Boolean(options?.trim ? payload.text?.trim() : payload.text);

export const hasReplyChannelData = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && Object.keys(value).length > 0;

export const hasReplyContent = (params: {
  text?: string | null;
  mediaUrl?: string | null;
  mediaUrls?: ReadonlyArray<string | null | undefined>;
  interactive?: unknown;
  presentation?: unknown;
  hasChannelData?: boolean;
  extraContent?: boolean;
}): boolean =>
  [params.text, params.mediaUrl, ...(params.mediaUrls ?? [])].some(isText) ||
  hasMessagePresentationBlocks(params.presentation) ||
  hasLegacyInteractiveReplyBlocks(params.interactive) ||
  Boolean(params.hasChannelData || params.extraContent);

export const hasOutboundReplyContent = (
  payload: WithMedia &
    Partial<Record<"presentation" | "interactive" | "channelData" | "location", unknown>> & { text?: string },
): boolean =>
  hasReplyContent({
    ...payload,
    hasChannelData: hasReplyChannelData(payload.channelData),
    extraContent: Boolean(payload.location),
  });

export const resolveSendableOutboundReplyParts = (
  payload: WithMedia & { text?: string },
  options?: { text?: string },
) => {
  const text = options?.text ?? payload.text ?? "";
  const mediaUrls = normalizeStringEntries(resolveOutboundMediaUrls(payload));
  const [hasText, hasMedia] = [isText(text), mediaUrls.length > 0];
  const trimmedText = text.trim();
  return {
    text,
    trimmedText,
    mediaUrls,
    mediaCount: mediaUrls.length,
    hasText,
    hasMedia,
    hasContent: hasText || hasMedia,
  };
};

export type SendableOutboundReplyParts = ReturnType<typeof resolveSendableOutboundReplyParts>;

/** Only the fields that a channel sends. In particular, nothing can claim `trustedLocalMedia` through here. */
export const normalizeOutboundReplyPayload = (payload: Record<string, unknown>): OutboundReplyPayload => {
  const location = normalizeOutboundLocation(payload.location);
  return {
    text: readStringValue(payload.text),
    mediaUrls: Array.isArray(payload.mediaUrls) ? filterStringEntries(payload.mediaUrls).filter(Boolean) : undefined,
    mediaUrl: readStringValue(payload.mediaUrl),
    presentation: asOptionalRecord(payload.presentation),
    ...(payload.presentationTextMode === "fallback" && { presentationTextMode: "fallback" }),
    interactive: asOptionalRecord(payload.interactive),
    channelData: asOptionalRecord(payload.channelData),
    sensitiveMedia: payload.sensitiveMedia === true || undefined,
    replyToId: readStringValue(payload.replyToId),
    ...(location && { location }),
    ...(payload.videoAsNote === true && { videoAsNote: true }),
  };
};

export const createNormalizedOutboundDeliverer =
  (handler: (payload: OutboundReplyPayload) => Promise<void>) =>
  async (payload: unknown): Promise<void> =>
    handler(isRecord(payload) ? normalizeOutboundReplyPayload(payload) : {});

export const isNumericTargetId = (raw: string): boolean => /^\d{3,}$/.test(raw.trim());
