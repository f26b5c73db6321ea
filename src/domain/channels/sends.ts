import type { ChannelOutboundContext, ChannelPlugin, OutboundDeliveryResult } from "../contract/channels.js";
import type { OpenClawConfig, ReplyPayload, Untyped } from "../contract/values.js";
import { isText } from "../data.js";
import {
  chunkMarkdownTextWithMode,
  chunkText,
  chunkTextWithMode,
  resolveChunkMode,
  resolveTextChunkLimit,
} from "../messaging/chunks.js";
import { isRich, mediaIn } from "./replies.js";

type SendKind = "text" | "media" | "payload";

/** One call of a channel's adapter. */
export interface Send {
  readonly kind: SendKind;
  readonly text: string;
  readonly mediaUrl?: string;
  readonly payload?: ReplyPayload;
}

const OLDER = { text: "sendText", media: "sendMedia", payload: "sendPayload" } as const;

type Sender = (context: ChannelOutboundContext & { payload: ReplyPayload }) => Promise<Untyped>;

/** The `message` adapter is the newer of a channel's two ways to send. */
export const senderOf = ({ message, outbound }: ChannelPlugin, kind: SendKind): Sender | undefined =>
  message?.send?.[kind]?.bind(message.send) ?? outbound?.[OLDER[kind]]?.bind(outbound);

export const deliveryOf = (channel: string, answer: Untyped): OutboundDeliveryResult => ({
  ...answer,
  channel,
  messageId: String(answer?.messageId ?? answer?.receipt?.primaryPlatformMessageId ?? ""),
});

const chunksOf = (text: string, { id, outbound }: ChannelPlugin, cfg: OpenClawConfig, accountId?: string) => {
  const fallbackLimit = outbound?.textChunkLimit;
  if (!isText(text)) return [];
  if (!outbound?.chunker && fallbackLimit === undefined) return [text];
  const configured = resolveTextChunkLimit(cfg, id, accountId, { fallbackLimit });
  const limit = outbound?.resolveEffectiveTextChunkLimit?.({ cfg, accountId, fallbackLimit: configured }) ?? configured;
  const byMode = outbound?.chunkerMode === "markdown" ? chunkMarkdownTextWithMode : chunkTextWithMode;
  const blocks = resolveChunkMode(cfg, id, accountId) === "newline" ? byMode(text, limit, "newline") : [text];
  return blocks.flatMap((block) => (outbound?.chunker ?? chunkText)(block, limit)).filter(isText);
};

/** The calls that send one payload. It runs the channel's own sanitiser and chunker, which may throw. */
export const sendsFor = (
  given: ReplyPayload,
  plugin: ChannelPlugin,
  cfg: OpenClawConfig,
  accountId?: string,
): ReadonlyArray<Send> => {
  const { outbound } = plugin;
  const about = { payload: given, cfg, accountId };
  const isRaw = !given.text || outbound?.shouldSkipPlainTextSanitization?.(about);
  const clean = isRaw
    ? given
    : { ...given, text: outbound?.sanitizeText?.({ ...about, text: given.text ?? "" }) ?? given.text };
  const payload: ReplyPayload | null = outbound?.normalizePayload
    ? outbound.normalizePayload({ ...about, payload: clean })
    : clean;
  if (!payload) return [];
  const { text = "" } = payload;
  const media = mediaIn(payload);
  const can = (kind: SendKind): boolean => senderOf(plugin, kind) !== undefined;
  if (can("payload") && (isRich(payload) || !can("text") || (media.length > 0 && !can("media")))) {
    return [{ kind: "payload", text, mediaUrl: media[0], payload }];
  }
  const chunks = chunksOf(text, plugin, cfg, accountId);
  // The last chunk is the first file's caption, so that no caption is over the limit.
  const caption = media.length > 0 ? (chunks.pop() ?? "") : "";
  return [
    ...chunks.map((chunk): Send => ({ kind: "text", text: chunk })),
    ...media.map((mediaUrl, at): Send => ({ kind: "media", text: at === 0 ? caption : "", mediaUrl })),
  ];
};
