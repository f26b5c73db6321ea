/** The short forms, which fill in an account's defaults. */

import type { AccessGroups, DmPolicy, GroupPolicy } from "../types.js";
import { defineStableChannelIngressIdentity, type StableChannelIngressIdentityParams } from "./identity.js";
import type {
  ChannelIngressEventInput,
  ChannelIngressPolicyInput,
  ChannelMessageIngressCommandInput,
  ResolveChannelMessageIngressParams as Params,
} from "./input.js";
import { resolveChannelMessageIngress } from "./resolve.js";

type PerAccount =
  | ("channelId" | "accountId" | "identity" | "accessGroups" | "resolveAccessGroupMembership")
  | ("accessGroupMatchedAllowFromEntry" | "readStoreAllowFrom" | "useDefaultPairingStore");

type Matching = "groupAllowFromFallbackToAllowFrom" | "minIdentifierAuthentication" | "mutableIdentifierMatching";

export type ChannelIngressConfigInput = { accessGroups?: AccessGroups } | null;

export interface CreateChannelIngressResolverParams
  extends Pick<Params, PerAccount | "accessGroupMembership">,
    Pick<ChannelIngressPolicyInput, Matching> {
  cfg?: ChannelIngressConfigInput;
  useAccessGroups?: boolean | null;
  defaultDmPolicy?: DmPolicy;
  defaultGroupPolicy?: GroupPolicy;
}

export type ChannelIngressEventPresetInput = Partial<ChannelIngressEventInput> & { isGroup?: boolean };

export type ChannelIngressCommandPresetInput = Omit<Partial<ChannelMessageIngressCommandInput>, "useAccessGroups"> & {
  requested?: boolean;
  useAccessGroups?: boolean | null;
  cfg?: ChannelIngressConfigInput;
};

export interface ChannelIngressResolverMessageParams extends Omit<Params, PerAccount | "event" | "policy" | "command"> {
  event?: ChannelIngressEventPresetInput;
  dmPolicy?: DmPolicy;
  groupPolicy?: GroupPolicy;
  policy?: Partial<Omit<ChannelIngressPolicyInput, "dmPolicy" | "groupPolicy">>;
  command?: ChannelIngressCommandPresetInput | false;
}

type Base = CreateChannelIngressResolverParams;
type Input = ChannelIngressResolverMessageParams;

const commandOf = (base: Base, given: Input["command"]): Params["command"] => {
  if (!given || given.requested === false) return undefined;
  return {
    ...given,
    useAccessGroups: given.useAccessGroups ?? base.useAccessGroups ?? true,
    allowTextCommands: given.allowTextCommands ?? false,
    hasControlCommand: given.hasControlCommand ?? true,
  };
};

const resolveWith = async (base: Base, input: Input) => {
  const { event = {}, policy = {} } = input;
  const isGroup = event.isGroup ?? input.conversation.kind !== "direct";
  return resolveChannelMessageIngress({
    ...input,
    channelId: base.channelId,
    accountId: base.accountId,
    identity: base.identity,
    accessGroups: base.accessGroups ?? base.cfg?.accessGroups,
    accessGroupMembership: [...(base.accessGroupMembership ?? []), ...(input.accessGroupMembership ?? [])],
    resolveAccessGroupMembership: base.resolveAccessGroupMembership,
    accessGroupMatchedAllowFromEntry: base.accessGroupMatchedAllowFromEntry,
    readStoreAllowFrom: base.readStoreAllowFrom,
    useDefaultPairingStore: base.useDefaultPairingStore,
    event: {
      kind: event.kind ?? "message",
      authMode: event.authMode ?? "inbound",
      mayPair: event.mayPair ?? !isGroup,
      originSubject: event.originSubject,
    },
    policy: {
      dmPolicy: input.dmPolicy ?? base.defaultDmPolicy ?? "pairing",
      groupPolicy: input.groupPolicy ?? base.defaultGroupPolicy ?? "disabled",
      groupAllowFromFallbackToAllowFrom:
        policy.groupAllowFromFallbackToAllowFrom ?? base.groupAllowFromFallbackToAllowFrom,
      minIdentifierAuthentication: policy.minIdentifierAuthentication ?? base.minIdentifierAuthentication,
      mutableIdentifierMatching: policy.mutableIdentifierMatching ?? base.mutableIdentifierMatching,
      activation: policy.activation,
    },
    command: commandOf(base, input.command),
  });
};

export const createChannelIngressResolver = (base: Base) => ({
  message: (input: Input) => resolveWith(base, input),
  command: (input: Input) =>
    resolveWith(base, {
      ...input,
      // The command gate stands in for the sender's here, so it runs unless the plugin turns it off.
      command: input.command ?? ((input.event?.authMode ?? "command") === "command" && {}),
      event: { ...input.event, authMode: input.event?.authMode ?? "command", mayPair: input.event?.mayPair ?? false },
    }),
  event: (input: Input) =>
    resolveWith(base, { ...input, event: { ...input.event, mayPair: input.event?.mayPair ?? false } }),
});

export type ChannelIngressResolver = ReturnType<typeof createChannelIngressResolver>;

export type ResolveStableChannelMessageIngressParams = Omit<Base, "identity"> &
  Input & { identity?: StableChannelIngressIdentityParams };

export const resolveStableChannelMessageIngress = (params: ResolveStableChannelMessageIngressParams) =>
  resolveWith({ ...params, identity: defineStableChannelIngressIdentity(params.identity) }, params);
