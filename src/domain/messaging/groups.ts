/** `channels.<id>.groups`: the groups that are served, and the settings of each. */

import type { OpenClawConfig } from "../contract/values.js";
import { isText } from "../data.js";
import { keyInAnyCase, settingsOf } from "./channel-section.js";
import {
  type MentionOverride,
  resolveScopeRequireMention,
  resolveScopeToolsPolicy,
  type ScopeNode,
  type ScopeTree,
  type ToolPolicySender,
} from "./group-scopes.js";

export type ChannelGroupConfig = ScopeNode & { ingest?: boolean };

type Groups = Record<string, ChannelGroupConfig>;

interface Account {
  cfg: OpenClawConfig;
  channel: string;
  accountId?: string | null;
}

type Group = Account & { groupId?: string | null; groupIdCaseInsensitive?: boolean };

/** An account's empty map hides the channel's only where there are other accounts to differ from. */
export const resolveChannelGroups = (
  cfg: OpenClawConfig,
  channelId: string,
  accountId?: string | null,
): Groups | undefined => {
  const { channel, accounts, account } = settingsOf(cfg, channelId, accountId);
  const inherits = Object.keys(accounts).length <= 1 && Object.keys(account?.groups ?? {}).length === 0;
  return (inherits ? undefined : account?.groups) ?? channel?.groups;
};

export const resolveChannelGroupsConfigPath = (
  params: Account & { groups: Readonly<Record<string, unknown>> | undefined },
) => {
  const { account, accountKey } = settingsOf(params.cfg, params.channel, params.accountId);
  const isShared = !account || (params.groups !== undefined && params.groups !== account.groups);
  return `channels.${params.channel}${isShared ? "" : `.accounts[${JSON.stringify(accountKey)}]`}.groups`;
};

export const buildChannelGroupsScopeTree = (
  cfg: OpenClawConfig,
  channel: string,
  accountId?: string | null,
): ScopeTree => {
  const { "*": defaults, ...scopes } = resolveChannelGroups(cfg, channel, accountId) ?? {};
  return { defaults, scopes };
};

/** The path is to the first of the ids that has settings. */
const placeOf = (params: Group, ids = [params.groupId]) => {
  const tree = buildChannelGroupsScopeTree(params.cfg, params.channel, params.accountId);
  const keys = ids.flatMap((given) => {
    if (!isText(given)) return [];
    const id = given.trim();
    if (id === "*") return tree.defaults ? [id] : [];

    const key = keyInAnyCase(tree.scopes, id);
    return key === id || (key && params.groupIdCaseInsensitive) ? [key] : [];
  });
  return { tree, path: keys.slice(0, 1) };
};

export const resolveChannelGroupPolicy = (params: Group & { hasGroupAllowFrom?: boolean }) => {
  const { channel, account } = settingsOf(params.cfg, params.channel, params.accountId);
  const policy = account?.groupPolicy ?? channel?.groupPolicy;
  const { tree, path } = placeOf(params);
  const [groupConfig] = params.groupId?.trim() === "*" ? [tree.defaults] : path.map((key) => tree.scopes[key]);
  const hasGroups = tree.defaults !== undefined || Object.keys(tree.scopes).length > 0;
  const allowlistEnabled = hasGroups || policy === "allowlist";
  // With no groups listed, a list of senders does the choosing.
  const isServed = hasGroups
    ? Boolean(groupConfig ?? tree.defaults)
    : !allowlistEnabled || Boolean(params.hasGroupAllowFrom);
  return { allowlistEnabled, allowed: policy !== "disabled" && isServed, groupConfig, defaultConfig: tree.defaults };
};

export type ChannelGroupPolicy = ReturnType<typeof resolveChannelGroupPolicy>;

export const resolveChannelGroupRequireMention = (
  params: Group & MentionOverride & { configuredGroupDefaultsToNoMention?: boolean },
): boolean =>
  resolveScopeRequireMention({
    ...params,
    ...placeOf(params),
    configuredScopeDefaultsToNoMention: params.configuredGroupDefaultsToNoMention,
  });

export const resolveChannelGroupToolsPolicy = (
  params: Group & ToolPolicySender & { groupIdCandidates?: Array<string | null | undefined> },
) =>
  resolveScopeToolsPolicy({
    ...params,
    ...placeOf(params, [params.groupId, ...(params.groupIdCandidates ?? [])]),
    messageProvider: params.messageProvider ?? params.channel,
  });
