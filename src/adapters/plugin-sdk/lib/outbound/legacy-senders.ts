/** The senders that `api.runtime.channel` had for each vendor, while those channels were part of OpenClaw. */

import type { OutboundDeliveryResult } from "../../../../domain/contract/channels.js";
import type { Open } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";

const SENDERS = {
  discord: ["sendMessageDiscord"],
  imessage: ["sendMessageIMessage"],
  line: ["sendMessageLine", "pushMessageLine"],
  signal: ["sendMessageSignal"],
  slack: ["sendMessageSlack"],
  telegram: ["sendMessageTelegram"],
  whatsapp: ["sendMessageWhatsApp"],
};

/** Gives the result of the last platform message. `options` has each vendor's words for thread and reply. */
const sender =
  (channel: string, name: string) =>
  async (to: string, text: string, options: Open = {}): Promise<OutboundDeliveryResult> => {
    const { channels } = requireHost(name);
    if (!channels.find(channel)) {
      const message = `${name} needs the channel "${channel}", which is not registered. Install and enable its plugin.`;
      throw Object.assign(new Error(message), { code: "channel_not_found" });
    }
    const { accountId, silent, forceDocument, mediaUrl, mediaLocalRoots } = options;
    const { results, error } = await channels.send({
      ...{ channel, to, accountId, silent, forceDocument, mediaLocalRoots },
      threadId: options.messageThreadId ?? options.threadTs,
      replyToId: (options.replyToMessageId ?? options.replyTo ?? options.replyToId)?.toString(),
      payloads: [{ text, ...(mediaUrl && { mediaUrl }) }],
    });
    if (error) throw Object.assign(new Error(`${error.message} ${error.fix}`), { code: error.code });
    return results.at(-1) ?? { channel, messageId: "" };
  };

export const legacySenders = Object.fromEntries(
  Object.entries(SENDERS).map(([channel, names]) => [
    channel,
    Object.fromEntries(names.map((name) => [name, sender(channel, name)])),
  ]),
);
