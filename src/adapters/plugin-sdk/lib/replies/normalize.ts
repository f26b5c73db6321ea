/** What of a reply is for the reader. */

import type { ReplyPayload } from "../../../../domain/contract/values.js";
import { replaceOutsideCode } from "../../../../domain/messaging/code-regions.js";
import {
  HEARTBEAT_TOKEN,
  isSilentReplyPayloadText,
  SILENT_REPLY_TOKEN,
  stripHeartbeatToken,
} from "../../../../domain/messaging/tokens.js";
import { type ReplyPrefixContext, resolveResponsePrefixTemplate } from "../outbound/prefix.js";
import { hasOutboundReplyContent as hasContent } from "../text/payloads/content.js";

export type ReplySkipReason = "empty" | "silent" | "heartbeat" | "channel_transform";

export interface NormalizeReplyOptions {
  responsePrefix?: string;
  responsePrefixContext?: ReplyPrefixContext;
  /** Asked for each reply, so it can know which model answered. */
  responsePrefixContextProvider?: () => ReplyPrefixContext;
  /** Null drops the reply. */
  transformReplyPayload?: (payload: ReplyPayload) => ReplyPayload | null;
  onHeartbeatStrip?: () => void;
}

/** The token as a last word, as a first line, or run into the first word. Elsewhere it is part of a sentence. */
const withoutSilence = (text: string): string => {
  const whole = text.replace(/^\s*(?:NO_REPLY)+(?:(?=[\p{L}\p{N}])|[^\S\n]*\n\s*)/iu, "");
  let rest = whole;
  while (/^[\s*]?NO_REPLY$/i.test(rest.trimEnd().slice(-SILENT_REPLY_TOKEN.length - 1))) {
    rest = rest.trimEnd().slice(0, -SILENT_REPLY_TOKEN.length - 1);
  }
  return rest === whole ? whole : rest.trim();
};

const tidy = (text: string): string => replaceOutsideCode(text, /<\/?final>/gi, () => "").replace(/^\s*\n/, "");

/** Only the text is read and changed, so no text can set another member of the payload. */
export const normalizeReply = (given: ReplyPayload, options: NormalizeReplyOptions): ReplyPayload | ReplySkipReason => {
  if (!hasContent(given)) return "empty";
  const isBare = (text: string): boolean => !hasContent({ ...given, text });
  let text = isSilentReplyPayloadText(given.text) ? "" : withoutSilence(given.text ?? "");
  if (isBare(text)) return "silent";
  if (text.includes(HEARTBEAT_TOKEN)) {
    const stripped = stripHeartbeatToken(text, { mode: "message" });
    if (stripped.didStrip) options.onHeartbeatStrip?.();
    text = stripped.text;
    if (isBare(text)) return "heartbeat";
  }
  text = text.trim() && tidy(text);
  if (isBare(text)) return "empty";

  const cleaned = given.text === undefined ? { ...given } : { ...given, text };
  const payload = options.transformReplyPayload ? options.transformReplyPayload(cleaned) : cleaned;
  if (payload === null) return "channel_transform";
  const reply = payload ?? cleaned;
  const context = options.responsePrefixContextProvider?.() ?? options.responsePrefixContext ?? {};
  const prefix = resolveResponsePrefixTemplate(options.responsePrefix, context);
  return prefix && reply.text && !reply.text.startsWith(prefix) ? { ...reply, text: `${prefix} ${reply.text}` } : reply;
};
