/** Whether a sender may give commands, for plugins that match their own allow-lists. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { commandRights } from "../../../../domain/messaging/command-senders.js";
import { type AccessGroupMembershipResolver, expandAllowFromWithAccessGroups } from "../access/access-groups.js";
import { type DmGroupAccessResult, resolveDmGroupAccessWithLists } from "../access/decisions.js";
import {
  normalizeAllowFromList,
  readStoreAllowFromForDmPolicy,
  resolveEffectiveAllowFromLists,
} from "../access/sources.js";
import type { AccessDecision, Entries } from "../access/types.js";
import { normalizeOptionalLowercaseString, normalizeOptionalString } from "../coerce/strings.js";
import type { CommandGatingModeWhenAccessGroupsOff, resolveCommandAuthorizedFromAuthorizers } from "./gate.js";

export interface CommandAuthorizationRuntime {
  shouldComputeCommandAuthorized: (rawBody: string, cfg: OpenClawConfig) => boolean;
  resolveCommandAuthorizedFromAuthorizers?: typeof resolveCommandAuthorizedFromAuthorizers;
}

interface Message {
  cfg: OpenClawConfig;
  rawBody: string;
  senderId: string;
  channel?: string;
  accountId?: string;
  isSenderAllowed: (senderId: string, allowFrom: string[]) => boolean;
  resolveAccessGroupMembership?: AccessGroupMembershipResolver;
}

interface SenderParams extends Message {
  isGroup: boolean;
  dmPolicy: string;
  configuredAllowFrom: string[];
  configuredGroupAllowFrom?: string[];
  readAllowFromStore: () => Promise<string[]>;
}

export type ResolveSenderCommandAuthorizationParams = SenderParams & CommandAuthorizationRuntime;

export type ResolveSenderCommandAuthorizationWithRuntimeParams = SenderParams & {
  runtime: CommandAuthorizationRuntime;
};

const expanded = async (message: Message, allowFrom: Entries | null | undefined) => {
  const { channel, accountId = "default", resolveAccessGroupMembership: resolveMembership } = message;
  return channel
    ? expandAllowFromWithAccessGroups({ ...message, channel, accountId, allowFrom, resolveMembership })
    : allowFrom;
};

/** `commandAuthorized` is absent for a message that is no command. */
const standingOn = (
  message: Message & { modeWhenAccessGroupsOff?: CommandGatingModeWhenAccessGroupsOff },
  runtime: CommandAuthorizationRuntime,
  own: string[],
  lists: string[][],
) => {
  const names = (list: string[]) => message.isSenderAllowed(message.senderId, list);
  const shouldComputeAuth = runtime.shouldComputeCommandAuthorized(message.rawBody, message.cfg);
  const senderAllowedForCommands = names(own);
  const authorize = () =>
    runtime.resolveCommandAuthorizedFromAuthorizers?.({
      useAccessGroups: true,
      authorizers: lists.map((list) => ({ configured: list.length > 0, allowed: names(list) })),
      modeWhenAccessGroupsOff: message.modeWhenAccessGroupsOff,
    }) ?? senderAllowedForCommands;
  return {
    shouldComputeAuth,
    senderAllowedForCommands,
    commandAuthorized: shouldComputeAuth ? authorize() : undefined,
  };
};

export const resolveSenderCommandAuthorization = async (params: ResolveSenderCommandAuthorizationParams) => {
  const { isGroup, dmPolicy } = params;
  const approved = await readStoreAllowFromForDmPolicy({
    provider: params.channel ?? "",
    accountId: params.accountId ?? "",
    dmPolicy,
    shouldRead: !isGroup,
    readStore: () => params.readAllowFromStore(),
  });
  const lists = resolveEffectiveAllowFromLists({
    dmPolicy,
    allowFrom: await expanded(params, params.configuredAllowFrom),
    groupAllowFrom: await expanded(params, params.configuredGroupAllowFrom),
    storeAllowFrom: await expanded(params, approved),
  });
  const { effectiveAllowFrom: dm, effectiveGroupAllowFrom: group } = lists;
  return { ...lists, ...standingOn(params, params, isGroup ? group : dm, [dm, group]) };
};

export const resolveSenderCommandAuthorizationWithRuntime = (
  params: ResolveSenderCommandAuthorizationWithRuntimeParams,
) =>
  resolveSenderCommandAuthorization({
    ...params,
    shouldComputeCommandAuthorized: params.runtime.shouldComputeCommandAuthorized,
    resolveCommandAuthorizedFromAuthorizers: params.runtime.resolveCommandAuthorizedFromAuthorizers,
  });

export const resolveDirectDmAuthorizationOutcome = (params: {
  isGroup: boolean;
  dmPolicy: string;
  senderAllowedForCommands: boolean;
}): "disabled" | "unauthorized" | "allowed" => {
  if (params.isGroup) return "allowed";
  if (params.dmPolicy === "disabled") return "disabled";
  return params.senderAllowedForCommands ? "allowed" : "unauthorized";
};

export const resolveInboundDirectDmAccessWithRuntime = async (
  params: Message & {
    channel: string;
    accountId: string;
    dmPolicy?: string | null;
    allowFrom?: Entries | null;
    runtime: CommandAuthorizationRuntime;
    modeWhenAccessGroupsOff?: CommandGatingModeWhenAccessGroupsOff;
    readStoreAllowFrom?: (provider: string, accountId: string) => Promise<string[]>;
  },
) => {
  const dmPolicy = params.dmPolicy ?? "pairing";
  const approved = await readStoreAllowFromForDmPolicy({
    provider: params.channel,
    accountId: params.accountId,
    shouldRead: dmPolicy === "pairing",
    readStore: params.readStoreAllowFrom,
  });
  const { effectiveGroupAllowFrom, ...access } = resolveDmGroupAccessWithLists({
    isGroup: false,
    dmPolicy,
    allowFrom: await expanded(params, params.allowFrom),
    storeAllowFrom: await expanded(params, approved),
    isSenderAllowed: (list) => params.isSenderAllowed(params.senderId, list),
  });
  return { access, ...standingOn(params, params.runtime, access.effectiveAllowFrom, [access.effectiveAllowFrom]) };
};

export type ResolvedInboundDirectDmAccess = Awaited<ReturnType<typeof resolveInboundDirectDmAccessWithRuntime>>;

type Knock = { senderId: string; reply: (text: string) => Promise<void> };

/** Judges a sender before their message is decrypted. */
export const createPreCryptoDirectDmAuthorizer =
  (params: {
    resolveAccess: (senderId: string) => Promise<{ access: DmGroupAccessResult }>;
    issuePairingChallenge?: (knock: Knock) => Promise<void>;
    onBlocked?: (refusal: Omit<DmGroupAccessResult, "decision"> & { senderId: string }) => void;
  }) =>
  async ({ senderId, reply }: Knock): Promise<AccessDecision> => {
    const { decision, reason, reasonCode } = (await params.resolveAccess(senderId)).access;
    if (decision === "allow") return decision;
    if (decision === "pairing") {
      await params.issuePairingChallenge?.({ senderId, reply });
      return decision;
    }
    params.onBlocked?.({ senderId, reason, reasonCode });
    return "block";
  };

/** What the host will make of the sender, once the channel has said whether it would let them give commands. */
export const resolveCommandAuthorization = (params: {
  ctx: InboundContext;
  cfg: OpenClawConfig;
  commandAuthorized: boolean;
}) => {
  const { ctx, cfg } = params;
  const providerId = normalizeOptionalLowercaseString(ctx.OriginatingChannel ?? ctx.Surface ?? ctx.Provider);
  const senderId = normalizeOptionalString(ctx.SenderId);
  const sender = { channel: providerId ?? "", id: senderId, isAllowed: params.commandAuthorized };
  const { isOwner, isAuthorized } = commandRights(cfg.commands ?? {}, sender);
  return {
    providerId,
    ownerList: normalizeAllowFromList(cfg.commands?.ownerAllowFrom).filter((entry) => entry !== "*"),
    senderId,
    senderIsOwner: isOwner,
    isAuthorizedSender: isAuthorized,
    from: normalizeOptionalString(ctx.From),
    to: normalizeOptionalString(ctx.To),
  };
};

export type CommandAuthorization = ReturnType<typeof resolveCommandAuthorization>;
