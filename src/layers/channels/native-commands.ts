import * as Effect from "effect/Effect";
import { readMessage } from "../../domain/channels/message.js";
import { senderOf } from "../../domain/channels/sender.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import type { ChannelEngine } from "../../services/channels/channels.js";
import { Chat } from "../../services/turns/chat.js";

export const makeNativeCommands: Effect.Effect<ChannelEngine["runCommand"], never, Chat> = Effect.map(
  Chat,
  (chat) => (call) => {
    const message = readMessage({
      Provider: call.channel,
      AccountId: call.accountId,
      From: call.from,
      To: call.originatingTo ?? call.to,
      MessageThreadId: call.messageThreadId,
      SenderId: call.senderId,
      CommandAuthorized: call.isAuthorizedSender,
    });
    const sender = message ? senderOf(message) : { sender: { isAllowed: false } };
    return Effect.map(
      chat.send({ ...sender, sessionKey: call.sessionKey, message: call.line }),
      ({ payloads }): ReplyPayload => {
        const texts = payloads.flatMap(({ text }) => text ?? []);
        return Object.assign({}, ...payloads, texts.length > 0 && { text: texts.join("\n\n") });
      },
    );
  },
);
