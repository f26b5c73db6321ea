import type { Awaitable, OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { uniqueStrings } from "../coerce/lists.js";
import { normalizeAllowFromList } from "./sources.js";
import type { AccessGroupConfig, AccessGroups, Entries } from "./types.js";

export const ACCESS_GROUP_ALLOW_FROM_PREFIX = "accessGroup:";

export const parseAccessGroupAllowFromEntry = (entry: string): string | null => {
  const text = entry.trim();
  if (!text.startsWith(ACCESS_GROUP_ALLOW_FROM_PREFIX)) return null;
  return text.slice(ACCESS_GROUP_ALLOW_FROM_PREFIX.length).trim() || null;
};

export const groupNamesIn = (list: Entries | null | undefined): string[] =>
  uniqueStrings(normalizeAllowFromList(list).flatMap((entry) => parseAccessGroupAllowFromEntry(entry) ?? []));

export const groupNamed = (groups: AccessGroups | undefined, name: string) =>
  getIn(groups, [name]) as AccessGroupConfig | undefined;

/** Nothing for a kind of group whose members only the platform knows. */
export const membersOf = (group: AccessGroupConfig, channel: string): string[] | undefined =>
  group.type === "message.senders"
    ? ["*", channel].flatMap((key) => normalizeAllowFromList(getIn(group.members, [key]) as Entries))
    : undefined;

interface Asker {
  channel: string;
  accountId: string;
  senderId: string;
}

type Question = Asker & { name: string; group: AccessGroupConfig };

export type AccessGroupMembershipLookup = (params: Question) => Awaitable<boolean>;

export type AccessGroupMembershipResolver = (params: Question & { cfg: OpenClawConfig }) => Awaitable<boolean>;

interface Lookup extends Asker {
  allowFrom: Entries | null | undefined;
  isSenderAllowed?: (senderId: string, allowFrom: string[]) => boolean;
}

type StateParams = Lookup & { accessGroups?: AccessGroups; resolveMembership?: AccessGroupMembershipLookup };

export type GroupReport = Record<"referenced" | "matched" | "missing" | "unsupported" | "failed", string[]>;

export type GroupOutcome = Exclude<keyof GroupReport, "referenced"> | "not-matched";

export const reportOn = (outcomes: ReadonlyArray<readonly [name: string, outcome: GroupOutcome]>): GroupReport => {
  const those = (wanted: GroupOutcome) => outcomes.flatMap(([name, outcome]) => (outcome === wanted ? [name] : []));
  return {
    referenced: outcomes.map(([name]) => name),
    matched: those("matched"),
    missing: those("missing"),
    unsupported: those("unsupported"),
    failed: those("failed"),
  };
};

export const askPlatform = async (ask: () => Awaitable<boolean>): Promise<GroupOutcome> => {
  try {
    return (await ask()) ? "matched" : "not-matched";
  } catch {
    return "failed";
  }
};

const outcomeOf = async (name: string, params: StateParams): Promise<GroupOutcome> => {
  const { channel, accountId, senderId, resolveMembership } = params;
  const group = groupNamed(params.accessGroups, name);
  if (!group) return "missing";
  const members = membersOf(group, channel);
  if (members?.length && params.isSenderAllowed?.(senderId, members) === true) return "matched";
  if (resolveMembership) return askPlatform(() => resolveMembership({ name, group, channel, accountId, senderId }));
  return members ? "not-matched" : "unsupported";
};

export const resolveAccessGroupAllowFromState = async (params: StateParams) => {
  const outcomes: Array<[string, GroupOutcome]> = [];
  for (const name of groupNamesIn(params.allowFrom)) outcomes.push([name, await outcomeOf(name, params)]);
  const report = reportOn(outcomes);
  return {
    ...report,
    matchedAllowFromEntries: report.matched.map((name) => ACCESS_GROUP_ALLOW_FROM_PREFIX + name),
    hasReferences: outcomes.length > 0,
    hasMatch: report.matched.length > 0,
  };
};

export type ResolvedAccessGroupAllowFromState = Awaited<ReturnType<typeof resolveAccessGroupAllowFromState>>;

type ConfigLookup = Lookup & { cfg?: OpenClawConfig; resolveMembership?: AccessGroupMembershipResolver };

export const resolveAccessGroupAllowFromMatches = async (params: ConfigLookup): Promise<string[]> => {
  const { cfg, resolveMembership } = params;
  const state = await resolveAccessGroupAllowFromState({
    ...params,
    accessGroups: cfg?.accessGroups,
    resolveMembership: cfg && resolveMembership && ((question) => resolveMembership({ cfg, ...question })),
  });
  return state.matchedAllowFromEntries;
};

/** The list, with the sender added if a group that it names has them. */
export const expandAllowFromWithAccessGroups = async (params: ConfigLookup & { senderAllowEntry?: string }) => {
  const entries = (params.allowFrom ?? []).map(String);
  const matches = await resolveAccessGroupAllowFromMatches(params);
  return matches.length > 0 ? uniqueStrings([...entries, params.senderAllowEntry ?? params.senderId]) : entries;
};
