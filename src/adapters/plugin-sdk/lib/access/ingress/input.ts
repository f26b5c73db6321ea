/** What a channel says of an event, and of the policy that is to judge it. */

import type { Awaitable, Open } from "../../../../../domain/contract/values.js";
import type { CommandGatingModeWhenAccessGroupsOff } from "../../commands/gate.js";
import type { GroupOutcome } from "../access-groups.js";
import type { InboundMentionFacts, InboundMentionPolicy } from "../mention-gate.js";
import type { AccessGroupConfig, AccessGroups, DmPolicy, Entries, GroupPolicy } from "../types.js";
import type {
  ChannelIngressIdentityDescriptor,
  ChannelIngressIdentitySubjectInput,
  IdentifierAuthentication,
  Subject,
} from "./identity.js";
import type { ChannelIngressRouteDescriptor, RouteGateFacts } from "./routes.js";

export interface ChannelIngressEventInput {
  kind: "message" | "reaction" | "button" | "postback" | "native-command" | "slash-command" | "system";
  authMode: "inbound" | "command" | "origin-subject" | "route-only" | "none";
  mayPair: boolean;
  originSubject?: Subject;
}

export interface CommandPolicy {
  useAccessGroups?: boolean;
  allowTextCommands: boolean;
  hasControlCommand: boolean;
  modeWhenAccessGroupsOff?: CommandGatingModeWhenAccessGroupsOff;
}

export interface ChannelMessageIngressCommandInput extends CommandPolicy {
  commandOwnerAllowFrom?: Entries | null;
  groupOwnerAllowFrom?: "configured" | "none";
  directGroupAllowFrom?: "effective" | "none";
  commandGroupAllowFromFallbackToAllowFrom?: boolean;
}

export interface ChannelIngressPolicyInput {
  dmPolicy: DmPolicy;
  groupPolicy: GroupPolicy;
  groupAllowFromFallbackToAllowFrom?: boolean;
  minIdentifierAuthentication?: IdentifierAuthentication;
  mutableIdentifierMatching?: "disabled" | "enabled";
  activation?: Omit<InboundMentionPolicy, "isGroup" | "hasControlCommand" | "commandAuthorized"> & {
    order?: "before-sender" | "after-command";
  };
  command?: CommandPolicy;
}

export type AccessGroupMembershipFact = Open<{ kind: GroupOutcome; groupName: string; matchedEntryIds?: string[] }>;

export type ChannelIngressAccessGroupMembershipResolver = (params: {
  name: string;
  group: AccessGroupConfig;
  channelId: string;
  accountId: string;
  subject: ChannelIngressIdentitySubjectInput;
}) => Awaitable<boolean>;

export interface ResolveChannelMessageIngressParams {
  channelId: string;
  accountId: string;
  identity: ChannelIngressIdentityDescriptor;
  subject: ChannelIngressIdentitySubjectInput;
  conversation: Open<{ kind: "direct" | "group" | "channel"; id: string }>;
  event: ChannelIngressEventInput;
  /** It serves OpenClaw's audit trail, and decides nothing. */
  contextBinding?: Open;
  policy: ChannelIngressPolicyInput;
  allowFrom?: Entries | null;
  groupAllowFrom?: Entries | null;
  route?: ChannelIngressRouteDescriptor | ReadonlyArray<ChannelIngressRouteDescriptor>;
  routeFacts?: RouteGateFacts[];
  accessGroups?: AccessGroups;
  accessGroupMembership?: ReadonlyArray<AccessGroupMembershipFact>;
  resolveAccessGroupMembership?: ChannelIngressAccessGroupMembershipResolver;
  accessGroupMatchedAllowFromEntry?: string | number | null;
  providerMissingFallbackApplied?: boolean;
  mentionFacts?: InboundMentionFacts;
  readStoreAllowFrom?: (params: {
    channelId: string;
    accountId: string;
    dmPolicy: DmPolicy;
  }) => Promise<Entries | null | undefined>;
  useDefaultPairingStore?: boolean;
  command?: ChannelMessageIngressCommandInput;
}
