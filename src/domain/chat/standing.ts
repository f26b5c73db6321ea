import type { Settings } from "../config/settings.js";
import type { OperatorScope } from "../contract/values.js";
import { commandRights } from "../messaging/command-senders.js";
import { isOwner as isOwnerByDefault } from "../tools/call.js";
import { type ChatMessage, channelOf } from "./message.js";

/** What a message's sender may do. */
export interface Standing {
  readonly isOwner: boolean;
  /** They may give commands. */
  readonly isAuthorized: boolean;
  readonly mayReset: boolean;
  /** A gateway's client needs the very scope, or admin. Anyone else must be the owner. */
  readonly holds: (scope: OperatorScope) => boolean;
}

export const standingOf = (
  commands: NonNullable<Settings["commands"]> = {},
  message: Pick<ChatMessage, "sender" | "requesterSenderId" | "senderIsOwner" | "messageChannel">,
): Standing => {
  if (!message.sender && isOwnerByDefault(message)) {
    return { isOwner: true, isAuthorized: true, mayReset: true, holds: () => true };
  }
  const { id = message.requesterSenderId, scopes, isAllowed = true } = message.sender ?? {};
  const channel = channelOf(message);
  const isAdmin = scopes?.includes("operator.admin") ?? false;
  const { isOwner, isAdmitted, isAuthorized } = commandRights(commands, {
    ...{ channel, id, isAllowed },
    isOwner: message.senderIsOwner ?? (isAdmin || undefined),
  });
  return {
    isOwner,
    isAuthorized,
    mayReset: isAdmitted && (!scopes || isAdmin),
    holds: (scope) => (scopes ? isAdmin || scopes.includes(scope) : isOwner),
  };
};

export const mayApprove = ({ isAuthorized, holds }: Standing): boolean => isAuthorized && holds("operator.approvals");
