/** Makes a channel from its own parts and from short descriptions of the usual ones. A whole adapter is taken as it is. */
import type { Open } from "../../../../domain/contract/values.js";
import { createTextPairingAdapter } from "../access/pairing.js";
import { createAttachedChannelResultAdapter } from "../outbound/send-results.js";
import type {
  ChannelMeta,
  ChannelOutboundAdapter,
  ChannelPairingAdapter,
  ChannelParts,
  ChannelPlugin,
  ChannelSecurityAdapter,
  ChannelThreadingAdapter,
} from "../types/channel.js";
import { createScopedDmSecurityResolver, type DmSecurityOptions } from "./dm-security.js";
import {
  createScopedAccountReplyToModeResolver,
  createTopLevelChannelReplyToModeResolver,
  type ScopedReplyToMode,
} from "./reply-modes.js";

type Security<Account> = ChannelSecurityAdapter<Account> & { dm?: DmSecurityOptions<Account> };

type Pairing = Partial<ChannelPairingAdapter> & { text?: Parameters<typeof createTextPairingAdapter>[0] };

type Threading<Account> = ChannelThreadingAdapter & {
  /** The key of the channel's section, whose `replyToMode` then holds for every account. */
  topLevelReplyToMode?: string;
  scopedAccountReplyToMode?: ScopedReplyToMode<Account>;
};

type Outbound = Partial<ChannelOutboundAdapter> & {
  base?: Partial<ChannelOutboundAdapter>;
  attachedResults?: Parameters<typeof createAttachedChannelResultAdapter>[0];
};

type Base<Account, Probe, Audit> = Open<Pick<ChannelPlugin, "id" | "meta"> & ChannelParts<Account, Probe, Audit>>;

const securityOf = <Account extends { accountId?: string | null }>(
  given: Security<Account>,
): ChannelSecurityAdapter<Account> => {
  const { dm, ...rest } = given;
  return dm ? { ...rest, resolveDmPolicy: createScopedDmSecurityResolver(dm) } : given;
};

const pairingOf = (given: Pairing): ChannelPairingAdapter =>
  given.text ? createTextPairingAdapter(given.text) : (given as ChannelPairingAdapter);

const threadingOf = <Account>(given: Threading<Account>): ChannelThreadingAdapter => {
  const { topLevelReplyToMode: key, scopedAccountReplyToMode: scoped } = given;
  if (key !== undefined) return { ...given, resolveReplyToMode: createTopLevelChannelReplyToModeResolver(key) };
  return scoped ? { ...given, resolveReplyToMode: createScopedAccountReplyToModeResolver(scoped) } : given;
};

const outboundOf = (given: Outbound): ChannelOutboundAdapter => {
  if (!given.attachedResults) return given as ChannelOutboundAdapter;
  const senders = Object.entries(createAttachedChannelResultAdapter(given.attachedResults));
  return { ...given.base, ...Object.fromEntries(senders.filter(([, send]) => send)) } as ChannelOutboundAdapter;
};

export const createChannelPluginBase = <Account, Probe = unknown, Audit = unknown>(
  parts: Open<{ id: string; meta?: Partial<ChannelMeta> } & ChannelParts<Account, Probe, Audit>>,
): Base<Account, Probe, Audit> => ({ ...parts, meta: { ...parts.meta, id: parts.id } as ChannelMeta });

export const createChatChannelPlugin = <
  Account extends { accountId?: string | null },
  Probe = unknown,
  Audit = unknown,
>(params: {
  base: Base<Account, Probe, Audit>;
  security?: Security<Account>;
  pairing?: Pairing;
  threading?: Threading<Account>;
  outbound?: Outbound;
}): ChannelPlugin<Account, Probe, Audit> => {
  const { base, security, pairing, threading, outbound } = params;
  return {
    ...base,
    capabilities: base.capabilities ?? { chatTypes: ["direct"] },
    conversationBindings: { supportsCurrentConversationBinding: true, ...base.conversationBindings },
    ...(security && { security: securityOf(security) }),
    ...(pairing && { pairing: pairingOf(pairing) }),
    ...(threading && { threading: threadingOf(threading) }),
    ...(outbound && { outbound: outboundOf(outbound) }),
  };
};
