import type { Outgoing } from "../contract/channel-host.js";
import type { HookEvent, MessageHookContext } from "../contract/hooks.js";
import type { InboundMessage } from "./message.js";

/** What the message hooks are told. */

export const inboundContext = (message: InboundMessage, sessionKey: string): MessageHookContext => {
  const { conversation, messageId, senderId, quoted } = message;
  const { channel: channelId, accountId, conversationId } = conversation;
  return { channelId, accountId, conversationId, sessionKey, messageId, senderId, ...quoted };
};

export const outgoingContext = ({ channel, accountId, to, sessionKey, runId }: Outgoing): MessageHookContext => ({
  channelId: channel,
  accountId,
  conversationId: to,
  sessionKey,
  runId,
});

const common = ({ typed, timestamp, messageId, senderId, quoted }: InboundMessage, sessionKey: string) => ({
  content: typed,
  timestamp,
  messageId,
  senderId,
  sessionKey,
  ...quoted,
});

const metadataOf = (message: InboundMessage): Record<string, unknown> => {
  const { conversation, to, messageId, senderId, senderName, senderUsername, media } = message;
  const { channel, threadId } = conversation;
  return {
    to,
    provider: channel,
    surface: channel,
    originatingChannel: channel,
    originatingTo: to,
    threadId,
    messageId,
    senderId,
    senderName,
    senderUsername,
    mediaPath: media[0]?.path,
    mediaType: media[0]?.contentType,
  };
};

const withMedia = ({ media }: InboundMessage) => media.length > 0 && { media: media.map((one) => ({ ...one })) };

export const receivedEvent = (message: InboundMessage, sessionKey: string): HookEvent<"message_received"> => ({
  from: message.from,
  ...common(message, sessionKey),
  threadId: message.conversation.threadId,
  ...withMedia(message),
  metadata: metadataOf(message),
});

export const dispatchEvent = (message: InboundMessage, sessionKey: string): HookEvent<"before_dispatch"> => ({
  ...common(message, sessionKey),
  body: message.forAgent,
  channel: message.conversation.channel,
  isGroup: message.chatType !== "direct",
});

export const claimEvent = (message: InboundMessage, sessionKey: string, senderIsOwner: boolean) => {
  const { body, forAgent: bodyForAgent, transcript, senderName, senderUsername, wasMentioned } = message;
  return {
    ...common(message, sessionKey),
    ...message.conversation,
    ...{ body, bodyForAgent, transcript, senderName, senderUsername, wasMentioned, senderIsOwner },
    isGroup: message.chatType !== "direct",
    commandAuthorized: message.mayCommand,
    ...withMedia(message),
    metadata: metadataOf(message),
  } satisfies HookEvent<"inbound_claim">;
};

/** The context of `message:received`, `message:transcribed` and `message:preprocessed`. */
export const internalContext = (message: InboundMessage): Record<string, unknown> => {
  const { conversation, from, typed, timestamp, body, forAgent, transcript } = message;
  const { channel: channelId, accountId, conversationId } = conversation;
  const metadata = metadataOf(message);
  return {
    ...metadata,
    ...{ channelId, accountId, conversationId, from, content: typed, timestamp, metadata },
    ...{ body, bodyForAgent: forAgent, transcript, isGroup: message.chatType !== "direct" },
  };
};
