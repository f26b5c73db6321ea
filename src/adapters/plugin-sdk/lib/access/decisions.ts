/** The access helpers from before the ingress resolver, for which the plugin does the matching. */

import { resolveControlCommandGate } from "../commands/gate.js";
import { type AllowFromSources, normalizeAllowFromList, resolveEffectiveAllowFromLists } from "./sources.js";
import type { AccessDecision, Entries, GroupPolicy } from "./types.js";

export const DM_GROUP_ACCESS_REASON = {
  GROUP_POLICY_ALLOWED: "group_policy_allowed",
  GROUP_POLICY_DISABLED: "group_policy_disabled",
  GROUP_POLICY_EMPTY_ALLOWLIST: "group_policy_empty_allowlist",
  GROUP_POLICY_NOT_ALLOWLISTED: "group_policy_not_allowlisted",
  DM_POLICY_OPEN: "dm_policy_open",
  DM_POLICY_DISABLED: "dm_policy_disabled",
  DM_POLICY_ALLOWLISTED: "dm_policy_allowlisted",
  DM_POLICY_PAIRING_REQUIRED: "dm_policy_pairing_required",
  DM_POLICY_NOT_ALLOWLISTED: "dm_policy_not_allowlisted",
} as const;

export type DmGroupAccessReasonCode = (typeof DM_GROUP_ACCESS_REASON)[keyof typeof DM_GROUP_ACCESS_REASON];

/** Plugins compare `reason` as well as the code, so its form is OpenClaw's. */
const access = (decision: AccessDecision, reasonCode: DmGroupAccessReasonCode, setting: string, note?: string) => ({
  decision,
  reasonCode,
  reason: note ? `${setting} (${note})` : setting,
});

export type DmGroupAccessResult = ReturnType<typeof access>;

interface Question {
  isGroup: boolean;
  dmPolicy?: string | null;
  groupPolicy?: string | null;
  isSenderAllowed: (allowFrom: string[]) => boolean;
}

type Lists = { effectiveAllowFrom: Entries; effectiveGroupAllowFrom: Entries };

const decideDirect = ({ dmPolicy, isSenderAllowed }: Omit<Question, "isGroup">, list: string[]) => {
  const policy = dmPolicy ?? "pairing";
  const setting = `dmPolicy=${policy}`;
  if (policy === "disabled") return access("block", "dm_policy_disabled", setting);
  if (policy === "open" && list.includes("*")) return access("allow", "dm_policy_open", setting);
  if (isSenderAllowed(list)) return access("allow", "dm_policy_allowlisted", setting, "allowlisted");
  return policy === "pairing"
    ? access("pairing", "dm_policy_pairing_required", setting, "not allowlisted")
    : access("block", "dm_policy_not_allowlisted", setting, "not allowlisted");
};

const decideGroup = ({ groupPolicy, isSenderAllowed }: Question, list: string[]) => {
  if (groupPolicy === "disabled") return access("block", "group_policy_disabled", "groupPolicy=disabled");
  if (groupPolicy === "open") return access("allow", "group_policy_allowed", "groupPolicy=open");
  const setting = "groupPolicy=allowlist";
  if (list.length === 0) return access("block", "group_policy_empty_allowlist", setting, "empty allowlist");
  return isSenderAllowed(list)
    ? access("allow", "group_policy_allowed", setting)
    : access("block", "group_policy_not_allowlisted", setting, "not allowlisted");
};

export const resolveDmGroupAccessDecision = (params: Question & Lists): DmGroupAccessResult =>
  params.isGroup
    ? decideGroup(params, normalizeAllowFromList(params.effectiveGroupAllowFrom))
    : decideDirect(params, normalizeAllowFromList(params.effectiveAllowFrom));

export const resolveOpenDmAllowlistAccess = (
  params: Pick<Question & Lists, "effectiveAllowFrom" | "isSenderAllowed">,
) => decideDirect({ ...params, dmPolicy: "open" }, normalizeAllowFromList(params.effectiveAllowFrom));

export const resolveDmGroupAccessWithLists = (params: Question & AllowFromSources) => {
  const lists = resolveEffectiveAllowFromLists(params);
  return { ...resolveDmGroupAccessDecision({ ...params, ...lists }), ...lists };
};

export const resolveDmGroupAccessWithCommandGate = (
  params: Question &
    AllowFromSources & {
      command?: { useAccessGroups: boolean; allowTextCommands: boolean; hasControlCommand: boolean };
    },
) => {
  const decided = resolveDmGroupAccessWithLists(params);
  if (!params.command) return { ...decided, commandAuthorized: false, shouldBlockControlCommand: false };
  // An approval to write directly is no licence to give commands in a group.
  const owners = params.isGroup ? normalizeAllowFromList(params.allowFrom) : decided.effectiveAllowFrom;
  const { commandAuthorized, shouldBlock } = resolveControlCommandGate({
    ...params.command,
    authorizers: [owners, decided.effectiveGroupAllowFrom].map((list) => ({
      configured: list.length > 0,
      allowed: params.isSenderAllowed(list),
    })),
  });
  return { ...decided, commandAuthorized, shouldBlockControlCommand: params.isGroup && shouldBlock };
};

export const resolveSenderScopedGroupPolicy = (params: {
  groupPolicy: GroupPolicy;
  groupAllowFrom: string[];
}): GroupPolicy => {
  if (params.groupPolicy === "disabled") return "disabled";
  return params.groupAllowFrom.length > 0 ? "allowlist" : "open";
};

/** The first reason that holds refuses. */
const verdictOf = <Reason extends string>(groupPolicy: GroupPolicy, refusals: Record<Reason, boolean>) => {
  const reason = (Object.keys(refusals) as Reason[]).find((key) => refusals[key]);
  return { allowed: reason === undefined, groupPolicy, reason: reason ?? ("allowed" as const) };
};

const isListed = (policy: GroupPolicy): boolean => policy !== "open" && policy !== "disabled";

export const evaluateGroupRouteAccessForPolicy = (params: {
  groupPolicy: GroupPolicy;
  routeAllowlistConfigured: boolean;
  routeMatched: boolean;
  routeEnabled?: boolean;
}) =>
  verdictOf(params.groupPolicy, {
    disabled: params.groupPolicy === "disabled",
    route_disabled: params.routeMatched && params.routeEnabled === false,
    empty_allowlist: isListed(params.groupPolicy) && !params.routeAllowlistConfigured,
    route_not_allowlisted: isListed(params.groupPolicy) && !params.routeMatched,
  });

export const evaluateSenderGroupAccessForPolicy = (params: {
  groupPolicy: GroupPolicy;
  providerMissingFallbackApplied?: boolean;
  groupAllowFrom: string[];
  senderId: string;
  isSenderAllowed: (senderId: string, allowFrom: string[]) => boolean;
}) => ({
  ...verdictOf(params.groupPolicy, {
    disabled: params.groupPolicy === "disabled",
    empty_allowlist: isListed(params.groupPolicy) && params.groupAllowFrom.length === 0,
    sender_not_allowlisted:
      isListed(params.groupPolicy) && !params.isSenderAllowed(params.senderId, params.groupAllowFrom),
  }),
  providerMissingFallbackApplied: Boolean(params.providerMissingFallbackApplied),
});
