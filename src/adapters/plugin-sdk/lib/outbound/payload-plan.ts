import type { Open } from "../../../../domain/contract/values.js";
import { parseInlineDirectives } from "../../../../domain/messaging/directives.js";
import { isSilentReplyPayloadText } from "../../../../domain/messaging/tokens.js";
import { normalizeUniqueTrimmedStringList } from "../coerce/lists.js";
import {
  hasOutboundReplyContent,
  hasReplyChannelData,
  type ReplyPayload,
  resolveSendableOutboundReplyParts,
  type SendableOutboundReplyParts,
  type WithMedia,
} from "../text/payloads/content.js";
import { hasLegacyInteractiveReplyBlocks, hasMessagePresentationBlocks } from "../text/presentation/normalize.js";

export interface OutboundPayloadPlan {
  /** The payload's place among those given, some of which may have been dropped. */
  sourceIndex: number;
  payload: ReplyPayload;
  parts: SendableOutboundReplyParts;
  hasPresentation: boolean;
  hasInteractive: boolean;
  hasChannelData: boolean;
}

const mediaOf = ({ mediaUrls = [], mediaUrl }: WithMedia): string[] =>
  normalizeUniqueTrimmedStringList([...mediaUrls, mediaUrl]);

const planOf = (given: ReplyPayload, sourceIndex: number): OutboundPayloadPlan[] => {
  const media = mediaOf(given);
  const payload = {
    ...given,
    text: given.text ?? "",
    mediaUrls: media.length > 0 ? media : undefined,
    mediaUrl: media.length > 1 ? undefined : given.mediaUrl,
  };
  if (!hasOutboundReplyContent(payload) && !payload.audioAsVoice) return [];
  const has = {
    hasPresentation: hasMessagePresentationBlocks(payload.presentation),
    hasInteractive: hasLegacyInteractiveReplyBlocks(payload.interactive),
    hasChannelData: hasReplyChannelData(payload.channelData),
  };
  return [{ sourceIndex, payload, parts: resolveSendableOutboundReplyParts(payload), ...has }];
};

/** Takes the text as it is. Payloads with nothing to send are dropped. */
export const createStructuredOutboundPayloadPlan = (payloads: readonly ReplyPayload[]): OutboundPayloadPlan[] =>
  payloads.flatMap(planOf);

/** Also drops reasoning, and acts on the silent token and `[[…]]` tags. A `MEDIA:` line stays text. */
export const createOutboundPayloadPlan = (payloads: readonly ReplyPayload[]): OutboundPayloadPlan[] =>
  payloads.flatMap((payload, index) => {
    if (payload.isReasoning) return [];
    const tags = parseInlineDirectives(payload.text);
    const isSilent = isSilentReplyPayloadText(tags.text);
    if (isSilent && !hasOutboundReplyContent({ ...payload, text: "" })) return [];
    const read = {
      text: isSilent ? "" : tags.text,
      replyToId: payload.replyToId ?? tags.replyToId,
      replyToTag: payload.replyToTag || tags.hasReplyTag,
      replyToCurrent: payload.replyToCurrent || tags.replyToCurrent || undefined,
      audioAsVoice: payload.audioAsVoice || tags.audioAsVoice,
    };
    return planOf({ ...payload, ...read }, index);
  });

export const projectOutboundPayloadPlanForDelivery = (plan: readonly OutboundPayloadPlan[]): ReplyPayload[] =>
  plan.map(({ payload }) => payload);

const placesOf = (attachment: Open | undefined): string[] =>
  normalizeUniqueTrimmedStringList([attachment?.path, attachment?.url, attachment?.mediaUrl, attachment?.filePath]);

/** Each medium with its attachment: the one that names it, or else the one at its place if that names nothing. */
export const collectReplyMediaEntries = (
  payload: WithMedia & { attachments?: Open[] },
  projectedMediaUrls?: readonly string[],
): Array<{ url: string; attachment: Open | undefined }> => {
  const { mediaUrls = [], mediaUrl, attachments = [] } = payload;
  const naming = (url: string) => attachments.find((attachment) => placesOf(attachment).includes(url.trim()));
  const entryOf = (url: string, index: number) => ({
    url,
    attachment: naming(url) ?? (placesOf(attachments[index]).length > 0 ? undefined : attachments[index]),
  });
  const entries = [...mediaUrls.map(entryOf), ...(mediaUrl ? [entryOf(mediaUrl, mediaUrls.length > 0 ? -1 : 0)] : [])];
  const known = (url: string) => entries.find((entry) => entry.url.trim() === url.trim() && entry.attachment);
  return projectedMediaUrls?.map((url) => ({ url, attachment: known(url)?.attachment ?? naming(url) })) ?? entries;
};

/** `recovered`, with the media of both. */
export const preserveReplyPayloadMediaSelection = (source: Open<ReplyPayload>, recovered: Open<ReplyPayload>) => {
  const entries = [source, recovered].flatMap((payload) => collectReplyMediaEntries(payload));
  const urls = normalizeUniqueTrimmedStringList(entries.map(({ url }) => url));
  const attachments = urls.map((url) => entries.find((one) => one.url.trim() === url && one.attachment)?.attachment);
  return {
    ...recovered,
    mediaUrl: urls.length === 1 ? urls[0] : undefined,
    mediaUrls: urls.length > 0 ? urls : undefined,
    attachments: attachments.some(Boolean) ? attachments.map((one) => one ?? {}) : undefined,
  };
};
