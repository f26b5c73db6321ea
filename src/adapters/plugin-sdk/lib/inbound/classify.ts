/** Whether a message asks the agent for something, or is only what was said in its room. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { agentConfig } from "../routing/agents.js";
import type { ChatType } from "../routing/session-keys.js";

export type InboundEventKind = "user_request" | "room_event";

export interface ClassifyChannelInboundEventParams {
  conversation: { kind: ChatType };
  unmentionedGroupPolicy?: InboundEventKind;
  wasMentioned?: boolean;
  hasControlCommand?: boolean;
  hasAbortRequest?: boolean;
  commandSource?: "native" | "text";
}

export const classifyChannelInboundEvent = (params: ClassifyChannelInboundEventParams): InboundEventKind => {
  const isAddressed =
    params.conversation.kind === "direct" ||
    params.wasMentioned ||
    params.hasControlCommand ||
    params.hasAbortRequest ||
    params.commandSource === "native";
  return params.unmentionedGroupPolicy === "room_event" && !isAddressed ? "room_event" : "user_request";
};

export const resolveUnmentionedGroupInboundPolicy = (params: {
  cfg: OpenClawConfig;
  agentId?: string;
}): InboundEventKind =>
  (params.agentId ? agentConfig(params.cfg, params.agentId)?.groupChat?.unmentionedInbound : undefined) ??
  params.cfg.messages?.groupChat?.unmentionedInbound ??
  "user_request";
