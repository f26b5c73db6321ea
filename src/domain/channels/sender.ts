import type { ChatMessage } from "../chat/message.js";
import type { InboundMessage } from "./message.js";

/** The sender as `Chat` knows them. The channel has vouched for the id, so it is the run's requester. */
export const senderOf = (message: InboundMessage) => {
  const { conversation, senderId, mayCommand, from, to } = message;
  return {
    messageChannel: conversation.channel,
    agentAccountId: conversation.accountId,
    requesterSenderId: senderId,
    conversation: { ...conversation, to },
    sender: { id: senderId, isAllowed: mayCommand, from, to, threadId: conversation.threadId },
  } satisfies Partial<ChatMessage>;
};
