import type { InboundContext } from "../contract/channel-host.js";
import type { Conversation } from "../contract/conversations.js";
import { isRecord, isText } from "../data.js";

type ChatType = "direct" | "group" | "channel";

interface Attachment {
  readonly path?: string;
  readonly url?: string;
  readonly contentType?: string;
}

/** What the host makes of a channel's inbound context, whose members may be of any type. */
export interface InboundMessage {
  readonly conversation: Conversation;
  /** The address that a reply goes to. */
  readonly to: string;
  readonly from: string;
  readonly chatType: ChatType;
  readonly chatName?: string;
  readonly messageId?: string;
  readonly senderId?: string;
  readonly senderName?: string;
  readonly senderUsername?: string;
  /** What the sender wrote, without what the channel has put around it. */
  readonly typed: string;
  readonly body?: string;
  readonly forAgent: string;
  readonly transcript?: string;
  readonly timestamp?: number;
  readonly wasMentioned?: boolean;
  readonly mayCommand: boolean;
  readonly quoted: { readonly replyToId?: string; readonly replyToBody?: string; readonly replyToSender?: string };
  readonly media: ReadonlyArray<Attachment>;
}

/** Platforms' ids are often numbers. */
const firstName = (...values: ReadonlyArray<unknown>): string | undefined =>
  values
    .map((value) => (typeof value === "number" ? String(value) : value))
    .find(isText)
    ?.trim();

const firstText = (...values: ReadonlyArray<unknown>): string | undefined =>
  values.find((value) => typeof value === "string");

const listOf = (many: unknown, one: unknown): ReadonlyArray<unknown> =>
  Array.isArray(many) && many.length > 0 ? many : one ? [one] : [];

const mediaOf = (ctx: InboundContext): ReadonlyArray<Attachment> => {
  const paths = listOf(ctx.MediaPaths, ctx.MediaPath);
  const urls = listOf(ctx.MediaUrls, ctx.MediaUrl);
  const types = listOf(ctx.MediaTypes, ctx.MediaType);
  const older = (paths.length > urls.length ? paths : urls).map((_, at) => ({
    path: paths[at],
    url: urls[at],
    contentType: types[at],
  }));
  return (Array.isArray(ctx.media) && ctx.media.length > 0 ? ctx.media : older)
    .filter(isRecord)
    .map(({ path, url, contentType }) => ({
      path: firstName(path),
      url: firstName(url),
      contentType: firstName(contentType),
    }));
};

const chatTypeOf = (given: unknown): ChatType => {
  const name = firstName(given)?.toLowerCase() ?? "direct";
  return name === "direct" || name === "dm" ? "direct" : name === "channel" ? name : "group";
};

/** Nothing for a context that names no channel. */
export const readMessage = (ctx: InboundContext): InboundMessage | undefined => {
  const channel = firstName(ctx.OriginatingChannel, ctx.Surface, ctx.Provider)?.toLowerCase();
  if (!channel) return undefined;
  const from = firstName(ctx.From) ?? "";
  const to = firstName(ctx.OriginatingTo, ctx.To) ?? from;
  const typed = firstText(ctx.BodyForCommands, ctx.CommandBody, ctx.RawBody, ctx.Body) ?? "";
  const threadId = typeof ctx.MessageThreadId === "number" ? ctx.MessageThreadId : firstName(ctx.MessageThreadId);
  return {
    conversation: {
      channel,
      accountId: firstName(ctx.AccountId) ?? "default",
      conversationId: to.toLowerCase().startsWith(`${channel}:`) ? to.slice(channel.length + 1) : to,
      ...(isText(ctx.ThreadParentId) && { parentConversationId: ctx.ThreadParentId }),
      ...(threadId !== undefined && { threadId }),
    },
    to,
    from,
    chatType: chatTypeOf(ctx.ChatType),
    chatName: firstName(ctx.GroupSubject, ctx.GroupChannel, ctx.ConversationLabel),
    messageId: firstName(ctx.MessageSidFull, ctx.MessageSid),
    senderId: firstName(ctx.SenderId),
    senderName: firstName(ctx.SenderName),
    senderUsername: firstName(ctx.SenderUsername),
    typed,
    body: firstText(ctx.Body),
    forAgent: firstText(ctx.BodyForAgent, ctx.CommandBody, ctx.RawBody, ctx.Body) ?? typed,
    transcript: [ctx.Transcript].find(isText),
    timestamp: [ctx.Timestamp].find(Number.isFinite),
    wasMentioned: typeof ctx.WasMentioned === "boolean" ? ctx.WasMentioned : undefined,
    mayCommand: ctx.CommandAuthorized === true,
    quoted: {
      replyToId: firstName(ctx.ReplyToId),
      replyToBody: [ctx.ReplyToBody].find(isText),
      replyToSender: firstName(ctx.ReplyToSender),
    },
    media: mediaOf(ctx),
  };
};

/** A thread is a conversation of its own. */
export const conversationKey = ({ channel, accountId, conversationId, threadId }: Conversation): string =>
  JSON.stringify([channel.toLowerCase(), accountId, conversationId, String(threadId ?? "")]);

/** Two deliveries of one message have the same key. One message may go to several sessions. */
export const deliveryKey = ({ conversation, senderId, messageId }: InboundMessage, sessionKey: string) =>
  messageId && JSON.stringify([conversationKey(conversation), senderId, sessionKey, messageId]);
