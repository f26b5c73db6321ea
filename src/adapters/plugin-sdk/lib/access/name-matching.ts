/** Finding the entries that name a sender by something that anyone can take, such as a nickname. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { settingsOf } from "../../../../domain/messaging/channel-section.js";
import { asOptionalRecord, isRecord } from "../coerce/records.js";
import { parseAccessGroupAllowFromEntry } from "./access-groups.js";
import { normalizeAllowFromList } from "./sources.js";
import type { Entries } from "./types.js";

export interface ChannelMutableAllowlistCandidate {
  pathLabel: string;
  list: unknown;
}

interface Scope {
  prefix: string;
  account: Record<string, unknown>;
}

const FLAG = "dangerouslyAllowNameMatching";
const SHOWN = 8;

export const collectStandardAllowlistLists = (
  { prefix, account }: Scope,
  options: Partial<Record<`include${"AllowFrom" | "GroupAllowFrom" | "Dm" | "Groups"}`, boolean>> & {
    groupsKey?: string;
    groupField?: string;
  } = {},
): ChannelMutableAllowlistCandidate[] => {
  const { groupsKey = "groups", groupField = "allowFrom" } = options;
  const at = (path: string, holder: unknown, key: string) =>
    isRecord(holder) ? [{ pathLabel: `${path}.${key}`, list: holder[key] }] : [];
  const groups = Object.entries((options.includeGroups && asOptionalRecord(account[groupsKey])) || {});
  return [
    ...(options.includeAllowFrom === false ? [] : at(prefix, account, "allowFrom")),
    ...(options.includeGroupAllowFrom === false ? [] : at(prefix, account, "groupAllowFrom")),
    ...(options.includeDm ? at(`${prefix}.dm`, account.dm, "allowFrom") : []),
    ...groups.flatMap(([id, group]) => at(`${prefix}.${groupsKey}.${id}`, group, groupField)),
  ];
};

export const buildMutableAllowEntryDetector =
  ({ prefixes = [], stableIdPattern }: { prefixes?: ReadonlyArray<string>; stableIdPattern: RegExp }) =>
  (entry: string): boolean => {
    const bare = (text: string): string => {
      const prefix = prefixes.find((one) => one && text.toLowerCase().startsWith(one.toLowerCase()));
      return prefix ? bare(text.slice(prefix.length).trim()) : text;
    };
    const id = bare(entry.trim());
    return (
      id !== "" && entry.trim() !== "*" && !parseAccessGroupAllowFromEntry(entry) && id.search(stableIdPattern) < 0
    );
  };

/** The channel's section and each account's, with the flag that is in force there. */
const collectProviderDangerousNameMatchingScopes = (cfg: OpenClawConfig, channelId: string) => {
  const { channel, accounts } = settingsOf(cfg, channelId);
  if (!isRecord(channel)) return [];
  const scopeOf = (prefix: string, account: Scope["account"]) => ({
    prefix,
    account,
    dangerousNameMatchingEnabled: account[FLAG] === true,
    dangerousFlagPath: `${prefix}.${FLAG}`,
  });
  const root = scopeOf(`channels.${channelId}`, channel);
  const scopes = Object.entries(accounts).flatMap(([id, account]) => {
    if (!isRecord(account)) return [];
    const prefix = `${root.prefix}.accounts.${id}`;
    return [typeof account[FLAG] === "boolean" ? scopeOf(prefix, account) : { ...root, prefix, account }];
  });
  return [root, ...scopes];
};

export const createDangerousNameMatchingMutableAllowlistWarningCollector =
  (params: {
    channel: string;
    detector: (entry: string) => boolean;
    collectLists: (scope: Scope & { dangerousFlagPath: string }) => ChannelMutableAllowlistCandidate[];
  }) =>
  ({ cfg }: { cfg: OpenClawConfig }): string[] => {
    const found = collectProviderDangerousNameMatchingScopes(cfg, params.channel)
      .filter((scope) => !scope.dangerousNameMatchingEnabled)
      .flatMap((scope) => params.collectLists(scope))
      .flatMap(({ pathLabel, list }) =>
        normalizeAllowFromList(list as Entries)
          .filter((entry) => entry !== "*" && params.detector(entry))
          .map((entry) => `- ${pathLabel}: ${entry}`.replace(/\p{Cc}/gu, "")),
      );
    if (found.length === 0) return [];
    return [
      `- These entries of ${params.channel} are names, not ids, and so admit nobody:`,
      ...found.slice(0, SHOWN),
      ...(found.length > SHOWN ? [`- and ${found.length - SHOWN} more`] : []),
      `- Put the senders' ids in their place. Setting ${FLAG} admits whoever takes one of the names.`,
    ];
  };
