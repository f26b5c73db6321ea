import type { ChatResult } from "../chat/message.js";
import type { ReplyPayload } from "../contract/values.js";
import { isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { parseReplyDirectives } from "../messaging/directives.js";

export const mediaIn = ({ mediaUrl, mediaUrls }: ReplyPayload): ReadonlyArray<string> =>
  (mediaUrls?.length ? mediaUrls : [mediaUrl]).filter(isText);

export const withMedia = (payload: ReplyPayload, media: ReadonlyArray<string>): ReplyPayload => {
  const { mediaUrl: _one, mediaUrls: _all, ...rest } = payload;
  return media.length > 0 ? { ...rest, mediaUrl: media[0], mediaUrls: [...media] } : rest;
};

/** It has more than text and media, which only the channel can show. */
export const isRich = ({ presentation, interactive, channelData }: ReplyPayload): boolean =>
  Boolean(presentation || interactive) || Object.keys(channelData ?? {}).length > 0;

export const isEmpty = (payload: ReplyPayload): boolean =>
  !isText(payload.text) && mediaIn(payload).length === 0 && !isRich(payload);

/** A model's text, with its directives read. */
export const spoken = (text: string, currentMessageId?: string): ReplyPayload => {
  const { text: said, isSilent, mediaUrls, ...tags } = parseReplyDirectives(text, { currentMessageId });
  const replyToId = tags.replyToId ?? (tags.replyToCurrent ? currentMessageId : undefined);
  return withMedia(
    {
      ...(!isSilent && isText(said) && { text: said }),
      ...(replyToId && { replyToId, replyToTag: true, replyToCurrent: tags.replyToCurrent }),
      ...(tags.audioAsVoice && { audioAsVoice: true }),
    },
    mediaUrls ?? [],
  );
};

/** The sender may be a stranger, so the cause is for the log. A plugin's refusal was written for them. */
export const apologyFor = ({ code, message }: Problem): ReplyPayload => ({
  text: code === "turn_blocked" ? message : `This message could not be answered (${code}). Please try again.`,
  isError: true,
});

/** What hosts and plugins have said in a run, and then what its model has. */
export const partsOf = (result: ChatResult): { given: ReadonlyArray<ReplyPayload>; ofModel?: string } => {
  const { status, error, payloads, provider, text, stopReason } = result;
  if (status === "aborted") return { given: [] };
  if (error && stopReason !== "command") return { given: [apologyFor(error)] };
  return provider && isText(text) ? { given: payloads.slice(0, -1), ofModel: text } : { given: payloads };
};

/** Makes the `nth` reply to a message, from 0, point back at it, as the channel's mode asks. */
export const threaded = (payload: ReplyPayload, nth: number, mode: unknown, messageId?: string): ReplyPayload =>
  messageId && !payload.replyToId && (payload.replyToCurrent || mode === "all" || (mode === "first" && nth === 0))
    ? { ...payload, replyToId: messageId }
    : payload;
