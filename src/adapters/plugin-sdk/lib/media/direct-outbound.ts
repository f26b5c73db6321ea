import type { ChannelOutboundAdapter } from "../../../../domain/contract/channels.js";
import type { Open, OpenClawConfig, Untyped } from "../../../../domain/contract/values.js";
import { chunkText } from "../../../../domain/messaging/chunks.js";
import { sendTextMediaPayload } from "../text/payloads/send.js";
import { sanitizeForPlainText } from "../text/sanitize/plain-text.js";
import type { OutboundMediaAccess } from "./outbound.js";

interface DirectSendOptions {
  cfg: OpenClawConfig;
  accountId?: string | null;
  replyToId?: string | null;
  mediaUrl?: string;
  mediaAccess?: OutboundMediaAccess;
  mediaLocalRoots?: readonly string[];
  mediaReadFile?: OutboundMediaAccess["readFile"];
  maxBytes?: number;
}

/** The outbound adapter of a channel that has one function for sending, with or without media. */
export const createDirectTextMediaOutbound = <Options>(params: {
  channel: string;
  resolveSender: (
    deps: Open | undefined,
  ) => (to: string, text: string, options: Options) => Promise<Open<{ messageId: string }>>;
  resolveMaxBytes: (account: Pick<DirectSendOptions, "cfg" | "accountId">) => number | undefined;
  buildTextOptions: (options: DirectSendOptions) => Options;
  buildMediaOptions: (options: DirectSendOptions) => Options;
}): ChannelOutboundAdapter => {
  const { channel } = params;
  const send = async (ctx: Untyped, build: (options: DirectSendOptions) => Options) => {
    const { cfg, accountId, replyToId } = ctx;
    const options = build({ cfg, accountId, replyToId, maxBytes: params.resolveMaxBytes({ cfg, accountId }) });
    return { channel, ...(await params.resolveSender(ctx.deps)(ctx.to, ctx.text, options)) };
  };
  const adapter: ChannelOutboundAdapter = {
    deliveryMode: "direct",
    chunker: chunkText,
    chunkerMode: "text",
    textChunkLimit: 4000,
    sanitizeText: ({ text }: { text: string }) => sanitizeForPlainText(text),
    sendPayload: (ctx: Untyped) => sendTextMediaPayload({ channel, ctx, adapter }),
    sendText: (ctx: Untyped) => send(ctx, params.buildTextOptions),
    sendMedia: (ctx: Untyped) => {
      const { mediaUrl, mediaLocalRoots: localRoots, mediaReadFile: readFile } = ctx;
      const mediaAccess = ctx.mediaAccess ?? (localRoots || readFile ? { localRoots, readFile } : undefined);
      const media = {
        mediaUrl,
        mediaAccess,
        mediaLocalRoots: mediaAccess?.localRoots,
        mediaReadFile: mediaAccess?.readFile,
      };
      return send(ctx, (options) => params.buildMediaOptions({ ...options, ...media }));
    },
  };
  return adapter;
};
