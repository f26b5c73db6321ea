/** A message as the `message_*` hooks and the `message:*` events are told of it. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import type { Open } from "../../../../domain/contract/values.js";
import { isText } from "../../../../domain/data.js";
import { mediaFactsOf } from "./media-facts.js";

export type CanonicalInboundMessageHookContext = Open<{
  from: string;
  content: string;
  channelId: string;
  isGroup: boolean;
}>;

export type CanonicalSentMessageHookContext = Open<{
  to: string;
  content: string;
  success: boolean;
  channelId: string;
}>;

type Inbound = CanonicalInboundMessageHookContext;
type Sent = CanonicalSentMessageHookContext;

/** The members of `from` that `names` lists, apart by spaces, and that have a value. */
const pick = (from: Open, ...names: string[]): Open =>
  Object.fromEntries(
    names
      .flatMap((group) => group.split(" "))
      .flatMap((name) => (from[name] === undefined ? [] : [[name, from[name]]])),
  );

const ROOM = "channelId accountId conversationId";
const SENDER = "senderId senderName senderUsername senderE164";
const QUOTE = "replyToId replyToIdFull replyToBody replyToSender replyToIsQuote";
const FILES = "mediaPath mediaUrl mediaType mediaPaths mediaUrls mediaTypes";
const PLACE = "to provider surface threadId guildId channelName topicName";

const mediaMembers = (ctx: InboundContext): Open => {
  const media = mediaFactsOf(ctx).map(({ path, url, contentType, kind, transcribed, messageId }) =>
    pick(
      { path, url, contentType, kind, messageId, transcribed: transcribed || undefined },
      "path url contentType kind transcribed messageId",
    ),
  );
  const column = (one: string, read: (facts: Open) => string | undefined): Open => {
    const values = media.map(read);
    return { [one]: values[0], [`${one}s`]: values.some(Boolean) ? values.filter(Boolean) : undefined };
  };
  if (media.length === 0) return {};
  return {
    media,
    ...column("mediaPath", ({ path }) => path),
    ...column("mediaUrl", ({ url, path }) => url ?? path),
    ...column("mediaType", ({ contentType, kind }) => contentType ?? kind),
  };
};

const locationOf = (ctx: InboundContext): Open | undefined =>
  Number.isFinite(ctx.LocationLat) && Number.isFinite(ctx.LocationLon)
    ? {
        latitude: ctx.LocationLat,
        longitude: ctx.LocationLon,
        accuracy: ctx.LocationAccuracy,
        name: ctx.LocationName,
        address: ctx.LocationAddress,
        source: ctx.LocationSource,
        isLive: ctx.LocationIsLive,
        caption: ctx.LocationCaption,
      }
    : undefined;

export const deriveInboundMessageHookContext = (
  ctx: InboundContext,
  overrides?: { content?: string; messageId?: string },
): Inbound => {
  const conversationId = ctx.OriginatingTo ?? ctx.To ?? ctx.From;
  const isGroup = !!(ctx.GroupSubject || ctx.GroupChannel);
  return {
    from: ctx.From ?? "",
    to: ctx.To,
    content: overrides?.content ?? [ctx.BodyForCommands, ctx.RawBody, ctx.Body].find(isText) ?? "",
    body: ctx.Body,
    bodyForAgent: ctx.BodyForAgent,
    transcript: ctx.Transcript,
    timestamp: Number.isFinite(ctx.Timestamp) ? ctx.Timestamp : undefined,
    channelId: (ctx.OriginatingChannel ?? ctx.Surface ?? ctx.Provider ?? "").trim().toLowerCase(),
    accountId: ctx.AccountId,
    conversationId,
    sessionKey: ctx.SessionKey,
    agentId: ctx.AgentId,
    messageId:
      overrides?.messageId ?? ctx.MessageSidFull ?? ctx.MessageSid ?? ctx.MessageSidFirst ?? ctx.MessageSidLast,
    senderId: ctx.SenderId,
    senderName: ctx.SenderName,
    senderUsername: ctx.SenderUsername,
    senderE164: ctx.SenderE164,
    replyToId: ctx.ReplyToId,
    replyToIdFull: ctx.ReplyToIdFull,
    replyToBody: ctx.ReplyToBody,
    replyToSender: ctx.ReplyToSender,
    replyToIsQuote: ctx.ReplyToIsQuote,
    provider: ctx.Provider,
    surface: ctx.Surface,
    threadId: ctx.MessageThreadId,
    threadParentId: ctx.ThreadParentId,
    ...mediaMembers(ctx),
    originatingChannel: ctx.OriginatingChannel,
    originatingTo: ctx.OriginatingTo,
    guildId: ctx.GroupSpace,
    channelName: ctx.GroupChannel,
    isGroup,
    groupId: isGroup ? conversationId : undefined,
    topicName: ctx.TopicName,
    location: locationOf(ctx),
    providerUpdate:
      ctx.ProviderUpdateId && ctx.ProviderUpdateKind
        ? { id: ctx.ProviderUpdateId, kind: ctx.ProviderUpdateKind }
        : undefined,
  };
};

export const buildCanonicalSentMessageHookContext = (params: Sent): Sent => ({
  ...(pick(
    params,
    ROOM,
    "to content success error sessionKey runId messageId trace callDepth isGroup groupId",
  ) as Sent),
  conversationId: params.conversationId ?? params.to,
});

export const toPluginMessageContext = (message: Inbound | Sent): Open =>
  pick(message, ROOM, QUOTE, "sessionKey runId messageId senderId trace callDepth");

export const toPluginMessageReceivedEvent = (message: Inbound): Open => ({
  ...pick(
    message,
    QUOTE,
    "from content timestamp threadId messageId senderId sessionKey runId trace media location providerUpdate",
  ),
  metadata: pick(message, PLACE, SENDER, QUOTE, FILES, "originatingChannel originatingTo messageId"),
});

export const toPluginMessageSentEvent = (message: Sent): Open =>
  pick(message, "to content success error messageId sessionKey runId trace");

export const toInternalMessageReceivedContext = (message: Inbound): Open => ({
  ...pick(message, ROOM, "from content timestamp messageId media"),
  metadata: pick(message, PLACE, SENDER, FILES),
});

export const toInternalMessageSentContext = (message: Sent): Open =>
  pick(message, ROOM, "to content success error messageId isGroup groupId");
