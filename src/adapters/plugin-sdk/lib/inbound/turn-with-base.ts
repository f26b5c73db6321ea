/** Shorter ways to a turn, for a channel whose replies need only a `deliver`. */

import type { InboundContext, ReplyOptions } from "../../../../domain/contract/channel-host.js";
import type { Awaitable, Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import type { ChannelEventDeliveryAdapter } from "../replies/delivery.js";
import { dispatchReplyWithBufferedBlockDispatcher } from "../replies/dispatch.js";
import type { TurnAdoptionLifecycle } from "../replies/handover.js";
import type { ResolvedAgentRoute } from "../routing/route.js";
import type { RoutePeer } from "../routing/session-keys.js";
import { normalizeOutboundReplyPayload, type OutboundReplyPayload } from "../text/payloads/content.js";
import { buildChannelInboundEventContext } from "./build-context.js";
import { resolveChannelInboundRouteEnvelope } from "./route-envelope.js";
import { type AssembledInboundReply, dispatchChannelInboundReply, recordingOf } from "./turn.js";

type Base = Omit<AssembledInboundReply, "delivery">;

interface Replies {
  deliver: (payload: OutboundReplyPayload) => Awaitable<void>;
  durable?: ChannelEventDeliveryAdapter["durable"];
  onRecordError: (error: unknown) => void;
  onDispatchError: (error: unknown, info: { kind: string }) => void;
  replyOptions?: ReplyOptions;
}

export const recordInboundSessionAndDispatchReply = async (params: Base & Replies): Promise<void> => {
  const { deliver, durable, onRecordError, onDispatchError: onError, ...turn } = params;
  await dispatchChannelInboundReply({
    ...turn,
    replyPipeline: {},
    record: { onRecordError },
    delivery: { deliver: async (payload) => deliver(normalizeOutboundReplyPayload({ ...payload })), durable, onError },
  });
};

interface BaseParams extends Pick<Base, "cfg" | "channel" | "accountId" | "storePath" | "ctxPayload"> {
  route: { agentId: string; sessionKey: string };
  core: {
    channel: {
      session: Pick<Base, "recordInboundSession">;
      reply: Pick<Base, "dispatchReplyWithBufferedBlockDispatcher">;
    };
  };
}

export const buildInboundReplyDispatchBase = ({
  cfg,
  channel,
  accountId,
  route,
  storePath,
  ctxPayload,
  core,
}: BaseParams): Base => ({
  cfg,
  channel,
  accountId,
  agentId: route.agentId,
  routeSessionKey: route.sessionKey,
  storePath,
  ctxPayload,
  recordInboundSession: core.channel.session.recordInboundSession,
  dispatchReplyWithBufferedBlockDispatcher: core.channel.reply.dispatchReplyWithBufferedBlockDispatcher,
});

export const dispatchInboundReplyWithBase = (params: BaseParams & Replies): Promise<void> =>
  recordInboundSessionAndDispatchReply({ ...params, ...buildInboundReplyDispatchBase(params) });

type DirectMessage = Open<
  Replies &
    Record<"channel" | "channelLabel" | "accountId" | "conversationLabel" | "rawBody" | "messageId", string> &
    Record<"senderId" | "senderAddress" | "recipientAddress", string> &
    Partial<
      Record<"bodyForAgent" | "commandBody" | "provider" | "surface" | "originatingChannel" | "originatingTo", string>
    > & {
      cfg: OpenClawConfig;
      peer: RoutePeer;
      timestamp?: number;
      commandAuthorized?: boolean;
      extraContext?: Record<string, unknown>;
      turnAdoptionLifecycle?: TurnAdoptionLifecycle;
    }
>;

/** Routes and answers a direct message that the channel has already admitted. */
export const dispatchInboundDirectDm = async (
  params: DirectMessage,
): Promise<{ route: ResolvedAgentRoute; storePath: string; ctxPayload: InboundContext }> => {
  const { cfg, channel, accountId, peer, rawBody, messageId, timestamp, conversationLabel: label } = params;
  const { route, buildEnvelope } = resolveChannelInboundRouteEnvelope({ cfg, channel, accountId, peer });
  const body = buildEnvelope({ channel: params.channelLabel, from: label, body: rawBody, timestamp });
  const ctxPayload = buildChannelInboundEventContext({
    channel: params.originatingChannel ?? channel,
    provider: params.provider ?? channel,
    surface: params.surface ?? channel,
    messageId,
    messageIdFull: messageId,
    timestamp,
    from: params.senderAddress,
    sender: { id: params.senderId, name: label },
    conversation: { kind: "direct", id: peer.id, label },
    route: { ...route, routeSessionKey: route.sessionKey },
    reply: { to: params.recipientAddress, originatingTo: params.originatingTo ?? params.senderAddress },
    message: { body, rawBody, bodyForAgent: params.bodyForAgent, commandBody: params.commandBody },
    access: { commands: { authorized: params.commandAuthorized } },
    extra: { NativeDirectUserId: peer.id, ...params.extraContext },
  });
  const recording = recordingOf({ cfg, route });
  await recordInboundSessionAndDispatchReply({
    ...params,
    ...recording,
    agentId: route.agentId,
    ctxPayload,
    dispatchReplyWithBufferedBlockDispatcher,
  });
  return { route, storePath: recording.storePath, ctxPayload };
};
