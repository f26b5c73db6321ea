import type { Settings } from "../config/settings.js";
import type { OperatorScope } from "../contract/values.js";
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

type Entries = ReadonlyArray<string | number>;

const lower = (entry: string | number): string => String(entry).trim().toLowerCase();

const names = (entries: Entries, channel: string, id: string | undefined): boolean => {
  const forms = id?.trim() ? ["", "user:", `${channel}:`].map((prefix) => prefix + lower(id)) : [];
  return entries.some((entry) => entry !== "*" && forms.includes(lower(entry)));
};

export const standingOf = (
  { allowFrom = {}, ownerAllowFrom = [] }: NonNullable<Settings["commands"]> = {},
  message: Pick<ChatMessage, "sender" | "requesterSenderId" | "senderIsOwner" | "messageChannel">,
): Standing => {
  if (!message.sender && isOwnerByDefault(message)) {
    return { isOwner: true, isAuthorized: true, mayReset: true, holds: () => true };
  }
  const { id = message.requesterSenderId, scopes, isAllowed = true } = message.sender ?? {};
  const channel = channelOf(message);
  const isAdmin = scopes?.includes("operator.admin") ?? false;
  const isOwner = message.senderIsOwner ?? (isAdmin || names(ownerAllowFrom, channel, id));
  const list = Object.entries(allowFrom).find(([key]) => lower(key) === channel)?.[1] ?? allowFrom["*"];
  const isAdmitted = list ? list.includes("*") || names(list, channel, id) : isAllowed;
  return {
    isOwner,
    // Naming owners keeps commands to them, unless `allowFrom` says who else may give them.
    isAuthorized: isAdmitted && (isOwner || list !== undefined || ownerAllowFrom.length === 0),
    mayReset: isAdmitted && (!scopes || isAdmin),
    holds: (scope) => (scopes ? isAdmin || scopes.includes(scope) : isOwner),
  };
};

export const mayApprove = ({ isAuthorized, holds }: Standing): boolean => isAuthorized && holds("operator.approvals");
