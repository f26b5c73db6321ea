import type { Awaitable, Open, OpenClawConfig, ReplyPayload } from "../../../../domain/contract/values.js";
import { isText } from "../../../../domain/data.js";
import type {
  ChannelMessageLiveAdapterShape,
  ChannelMessageReceiveAdapterShape,
  DurableFinalDeliveryRequirementMap,
} from "./capabilities.js";
import {
  createMessageReceiptFromOutboundResults,
  type MessageReceipt,
  type MessageReceiptPartKind,
  type ReceiptInput,
  resolveMessageReceiptPrimaryId,
} from "./receipts.js";

export type ChannelMessageSendResult = Omit<ReceiptInput, "receipt"> & { receipt: MessageReceipt };

export type ChannelMessageSendTextContext<Config = OpenClawConfig> = Open<{
  cfg: Config;
  to: string;
  text: string;
  accountId?: string | null;
  replyToId?: string | null;
  threadId?: string | number | null;
  silent?: boolean;
  signal?: AbortSignal;
  /** Hears of each platform message of a send that makes several. */
  onDeliveryResult?: (result: ChannelMessageSendResult) => Awaitable<void>;
}>;

export type ChannelMessageSendMediaContext<Config = OpenClawConfig> = ChannelMessageSendTextContext<Config> & {
  mediaUrl: string;
  mediaLocalRoots?: readonly string[];
  audioAsVoice?: boolean;
};

export type ChannelMessageSendPayloadContext<Config = OpenClawConfig> = ChannelMessageSendTextContext<Config> & {
  payload: ReplyPayload;
};

export type ChannelMessageDurableFinalAdapter = Open<{ capabilities?: DurableFinalDeliveryRequirementMap }>;

export interface ChannelMessageAdapterShape<Config = OpenClawConfig> {
  id?: string;
  durableFinal?: ChannelMessageDurableFinalAdapter;
  send?: {
    text?(context: ChannelMessageSendTextContext<Config>): Promise<ChannelMessageSendResult>;
    media?(context: ChannelMessageSendMediaContext<Config>): Promise<ChannelMessageSendResult>;
    payload?(context: ChannelMessageSendPayloadContext<Config>): Promise<ChannelMessageSendResult>;
    poll?(context: ChannelMessageSendTextContext<Config>): Promise<ChannelMessageSendResult>;
    lifecycle?: Open;
  };
  live?: ChannelMessageLiveAdapterShape;
  receive?: ChannelMessageReceiveAdapterShape;
}

const MANUAL: ChannelMessageReceiveAdapterShape = { defaultAckPolicy: "manual", supportedAckPolicies: ["manual"] };

export const defineChannelMessageAdapter = <const Adapter extends ChannelMessageAdapterShape>(
  adapter: Adapter,
): Adapter & { receive: ChannelMessageReceiveAdapterShape } => ({ ...adapter, receive: adapter.receive ?? MANUAL });

const payloadKind = ({ payload, mediaUrl, text }: Open): MessageReceiptPartKind => {
  if (mediaUrl || payload.mediaUrl || payload.mediaUrls?.length) return payload.audioAsVoice ? "voice" : "media";
  if (payload.presentation?.blocks?.length || payload.interactive || payload.location) return "card";
  return isText(payload.text) || isText(text) ? "text" : "unknown";
};

const SENDS = [
  ["text", "sendText", () => "text"],
  ["media", "sendMedia", (context) => (context.audioAsVoice ? "voice" : "media")],
  ["payload", "sendPayload", payloadKind],
  ["poll", "sendPoll", () => "poll"],
] as const satisfies ReadonlyArray<readonly [string, string, (context: Open) => MessageReceiptPartKind]>;

type Outbound = { [Method in (typeof SENDS)[number][1]]?: (context: never) => Promise<ReceiptInput> } & {
  deliveryCapabilities?: { durableFinal?: DurableFinalDeliveryRequirementMap };
};

const withReceipt = (result: ReceiptInput, kind: MessageReceiptPartKind, context: Open): ChannelMessageSendResult => {
  const { channel: _channel, messageId: stated, ...rest } = result;
  const given = result.receipt;
  const own = given && kind === "poll" ? { ...given, parts: given.parts.map((part) => ({ ...part, kind })) } : given;
  const receipt =
    own ??
    createMessageReceiptFromOutboundResults({
      results: [result],
      kind,
      threadId: context.threadId?.toString(),
      replyToId: context.replyToId ?? undefined,
    });
  const messageId = stated || resolveMessageReceiptPrimaryId(receipt);
  return { ...rest, receipt, ...(messageId ? { messageId } : {}) };
};

/** A message adapter whose sends are those of an `outbound` adapter, with receipts. */
export const createChannelMessageAdapterFromOutbound = <Config = unknown>(
  params: Pick<ChannelMessageAdapterShape, "id" | "live" | "receive"> & {
    outbound: Outbound;
    capabilities?: DurableFinalDeliveryRequirementMap;
  },
): ChannelMessageAdapterShape<Config> => {
  const { id, outbound, live, receive = MANUAL } = params;
  const sends = SENDS.flatMap(([name, method, kindOf]) => {
    if (!outbound[method]) return [];
    const send = async (context: ChannelMessageSendTextContext<Config>) => {
      const convert = (result: ReceiptInput) => withReceipt(result, kindOf(context), context);
      const { onDeliveryResult } = context;
      const relay = onDeliveryResult && {
        onDeliveryResult: (result: ReceiptInput) => onDeliveryResult(convert(result)),
      };
      return convert((await outbound[method]?.({ ...context, ...relay } as never)) ?? {});
    };
    return [[name, send] as const];
  });
  return {
    ...(id ? { id } : {}),
    durableFinal: { capabilities: params.capabilities ?? outbound.deliveryCapabilities?.durableFinal },
    send: Object.fromEntries(sends),
    ...(live ? { live } : {}),
    receive,
  };
};
