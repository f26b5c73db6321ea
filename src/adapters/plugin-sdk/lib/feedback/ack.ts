/** The reaction that tells a sender that their message is being worked on. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { type ChannelScope, identityField, messageSetting } from "../outbound/identity.js";

export type AckReactionScope = "all" | "direct" | "group-all" | "group-mentions" | "off" | "none";

export type WhatsAppAckReactionMode = "always" | "mentions" | "never";

export interface AckReactionGateParams {
  scope: AckReactionScope | undefined;
  inboundEventKind?: "user_request" | "room_event";
  isDirect: boolean;
  isGroup: boolean;
  isMentionableGroup: boolean;
  canDetectMention: boolean;
  effectiveWasMentioned: boolean;
  shouldBypassMention?: boolean;
}

export interface AckReactionHandle {
  /** Whether the reaction was set. It never rejects. */
  ackReactionPromise: Promise<boolean>;
  ackReactionValue: string;
  remove: () => Promise<void>;
}

/** An empty string means none. */
export const resolveAckReaction = (cfg: OpenClawConfig, agentId: string, scope: ChannelScope = {}): string =>
  messageSetting(cfg, scope, "ackReaction")?.trim() ?? identityField(cfg, agentId, "emoji") ?? "👀";

export const shouldAckReaction = (params: AckReactionGateParams): boolean => {
  const scope = params.scope ?? "group-mentions";
  if (scope === "all") return true;
  if (params.inboundEventKind === "room_event") return false;
  if (scope === "direct") return params.isDirect;
  if (scope === "group-all") return params.isGroup;
  const addressed = params.effectiveWasMentioned || params.shouldBypassMention === true;
  return scope === "group-mentions" && params.isMentionableGroup && params.canDetectMention && addressed;
};

/** @deprecated Use `shouldAckReaction`. */
export const shouldAckReactionForWhatsApp = (params: {
  emoji: string;
  isDirect: boolean;
  isGroup: boolean;
  directEnabled: boolean;
  groupMode: WhatsAppAckReactionMode;
  wasMentioned: boolean;
  groupActivated: boolean;
}): boolean => {
  if (!params.emoji) return false;
  if (params.isDirect) return params.directEnabled;
  if (!params.isGroup || params.groupMode === "never") return false;
  return params.groupMode === "always" || params.wasMentioned || params.groupActivated;
};

export const createAckReactionHandle = (params: {
  ackReactionValue: string;
  send: () => Promise<void>;
  remove: () => Promise<void>;
  onSendError?: (error: unknown) => void;
}): AckReactionHandle | null => {
  const ackReactionValue = params.ackReactionValue.trim();
  if (!ackReactionValue) return null;
  const send = async (): Promise<boolean> => {
    try {
      await params.send();
      return true;
    } catch (error) {
      params.onSendError?.(error);
      return false;
    }
  };
  return { ackReactionPromise: send(), ackReactionValue, remove: params.remove };
};

type Removal = { removeAfterReply: boolean; onError?: (error: unknown) => void };

/** Removes it in the background, once it is known to have been set. */
export const removeAckReactionAfterReply = (
  params: Removal & {
    ackReactionPromise: Promise<boolean> | null;
    ackReactionValue: string | null;
    remove: () => Promise<void>;
  },
): void => {
  if (!params.removeAfterReply || !params.ackReactionValue) return;
  params.ackReactionPromise
    ?.then((set) => (set ? params.remove() : undefined))
    .catch((error) => params.onError?.(error));
};

export const removeAckReactionHandleAfterReply = ({
  ackReaction,
  ...removal
}: Removal & { ackReaction: AckReactionHandle | null | undefined }): void => {
  if (ackReaction) removeAckReactionAfterReply({ ...ackReaction, ...removal });
};
