import type { Open, OpenClawConfig, ReplyPayload } from "../../../../domain/contract/values.js";
import { normalizeOptionalLowercaseString } from "../coerce/strings.js";
import { type CreateTypingCallbacksParams, createTypingCallbacks, type TypingCallbacks } from "../feedback/typing.js";
import { findHost } from "../host.js";
import { commandTurnOf, isExplicitCommandTurn, isTextSlashCommandTurn } from "../inbound/command-turn.js";
import {
  createReplyPrefixOptions,
  type ReplyPrefixOptions,
  type ReplyPrefixParams,
  resolveResponsePrefixTemplate,
} from "./prefix.js";

type Transform = (payload: ReplyPayload) => ReplyPayload | null;

export type ChannelReplyPipeline = ReplyPrefixOptions & {
  resolveResponsePrefix?: () => string | undefined;
  typingCallbacks?: TypingCallbacks;
  transformReplyPayload?: Transform;
};

export type CreateChannelReplyPipelineParams = ReplyPrefixParams & {
  typing?: CreateTypingCallbacksParams;
  /** In place of `typing`. */
  typingCallbacks?: TypingCallbacks;
  /** In place of the channel's `messaging.transformReplyPayload`. */
  transformReplyPayload?: Transform;
};

const channelTransform = ({ cfg, channel, accountId }: ReplyPrefixParams): Transform | undefined => {
  if (!channel) return undefined;
  const host = findHost();
  return (payload) => {
    const messaging = host?.channels.find(channel)?.messaging;
    return messaging?.transformReplyPayload ? messaging.transformReplyPayload({ payload, cfg, accountId }) : payload;
  };
};

/** The options that a reply dispatcher takes from the config and the channel: prefix, typing and transform. */
export const createChannelReplyPipeline = (params: CreateChannelReplyPipelineParams): ChannelReplyPipeline => {
  const prefix = createReplyPrefixOptions(params);
  const transformReplyPayload = params.transformReplyPayload ?? channelTransform(params);
  const typingCallbacks = params.typingCallbacks ?? (params.typing && createTypingCallbacks(params.typing));
  return {
    ...prefix,
    resolveResponsePrefix: () =>
      resolveResponsePrefixTemplate(prefix.responsePrefix, prefix.responsePrefixContextProvider()),
    ...(transformReplyPayload && { transformReplyPayload }),
    ...(typingCallbacks && { typingCallbacks }),
  };
};

export type SourceReplyDeliveryMode = "automatic" | "message_tool_only";

/** Whether a turn's answer is posted by itself, or only what the agent sends with a message tool. */
export const resolveChannelSourceReplyDeliveryMode = (params: {
  cfg: OpenClawConfig;
  ctx: Open;
  requested?: SourceReplyDeliveryMode;
  messageToolAvailable?: boolean;
}): SourceReplyDeliveryMode => {
  const { cfg, ctx, requested, messageToolAvailable = true } = params;
  if (ctx.InboundEventKind === "room_event") return "message_tool_only";
  if (requested === "automatic" || (requested && messageToolAvailable)) return requested;
  const turn = commandTurnOf(ctx, ctx.CommandBody ?? "");
  const hasSlash = /^\s*\/\w/.test(ctx.CommandBody ?? "");
  if (isExplicitCommandTurn(turn) || (hasSlash && ctx.CommandAuthorized === true)) return "automatic";
  const inRoom = ["group", "channel"].includes(normalizeOptionalLowercaseString(ctx.ChatType) ?? "");
  // A refused command gets no answer that the whole room would see.
  if (inRoom && hasSlash && isTextSlashCommandTurn(turn)) return "message_tool_only";
  const setting = (inRoom ? cfg.messages?.groupChat?.visibleReplies : undefined) ?? cfg.messages?.visibleReplies;
  return setting === "message_tool" && messageToolAvailable ? "message_tool_only" : "automatic";
};
