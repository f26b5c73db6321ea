import type { ChannelApi, ChannelPlugin } from "../../contract/channels.js";
import { isRecord } from "../../data.js";
import { args, either, func, matching, object, text } from "../../shape.js";
import { RUNTIME_PASSES } from "../modes.js";
import { byId, type Rows } from "../row.js";

const isWrapped = (registration: unknown): registration is { plugin: ChannelPlugin } =>
  isRecord(registration) && isRecord(registration.plugin);

export const channelPluginOf = (given: ChannelPlugin | { plugin: ChannelPlugin }): ChannelPlugin =>
  isWrapped(given) ? given.plugin : given;

const channel = object({ id: text, config: object({ listAccountIds: func, resolveAccount: func }) });

export const channelRows: Rows<ChannelApi> = {
  registerChannel: {
    shape: args({ channel: either(isWrapped, object({ plugin: channel }), channel) }),
    names: (registration) => byId(channelPluginOf(registration)),
    duplicate: "owner-replaces",
    forfeits: "registerTool",
    passes: [...RUNTIME_PASSES, "setup-runtime", "setup-only"],
    listedAs: "channelIds",
    capability: "channel",
  },
  registerInteractiveHandler: {
    shape: args({
      registration: object({
        channel: text,
        namespace: matching(/^[\w.-]+$/, "must hold only letters, digits, ., _ and -"),
        handler: func,
      }),
    }),
    names: ({ channel, namespace }) => [`${channel.trim().toLowerCase()}:${namespace.trim()}`],
    duplicate: "first-wins",
  },
  registerHostedMediaResolver: {
    shape: args({ resolver: func }),
    duplicate: "accumulate",
  },
  onConversationBindingResolved: {
    shape: args({ handler: func }),
    duplicate: "accumulate",
  },
};
