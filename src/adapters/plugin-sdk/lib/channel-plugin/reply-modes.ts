/** Makers of a channel's `threading.resolveReplyToMode`. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { sectionOf } from "../accounts/section.js";
import type { ReplyToMode } from "../types/channel.js";

type Resolver = (params: { cfg: OpenClawConfig; accountId?: string | null; chatType?: string | null }) => ReplyToMode;

export interface ScopedReplyToMode<Account> {
  resolveAccount: (cfg: OpenClawConfig, accountId?: string | null) => Account;
  resolveReplyToMode: (account: Account, chatType?: string | null) => ReplyToMode | null | undefined;
  fallback?: ReplyToMode;
}

export const createStaticReplyToModeResolver =
  (mode: ReplyToMode): Resolver =>
  () =>
    mode;

export const createTopLevelChannelReplyToModeResolver =
  (channelId: string): Resolver =>
  ({ cfg }) =>
    (sectionOf(cfg, channelId)?.replyToMode as ReplyToMode | undefined) ?? "off";

export const createScopedAccountReplyToModeResolver =
  <Account>(scoped: ScopedReplyToMode<Account>): Resolver =>
  ({ cfg, accountId, chatType }) =>
    scoped.resolveReplyToMode(scoped.resolveAccount(cfg, accountId), chatType) ?? scoped.fallback ?? "off";
