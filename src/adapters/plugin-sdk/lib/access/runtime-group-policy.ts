import { resolveGlobalSingleton } from "../state/shared.js";
import type { GroupPolicy } from "./types.js";

export const GROUP_POLICY_BLOCKED_LABEL = {
  group: "group messages",
  guild: "guild messages",
  room: "room messages",
  channel: "channel messages",
  space: "space messages",
} as const;

export const resolveDefaultGroupPolicy = (cfg: { channels?: { defaults?: { groupPolicy?: GroupPolicy } } }) =>
  cfg.channels?.defaults?.groupPolicy;

/** A channel with no section in the config takes nothing from the defaults, and keeps to its allow-list. */
const resolverFor =
  (usual: GroupPolicy) =>
  (params: { providerConfigPresent: boolean; groupPolicy?: GroupPolicy; defaultGroupPolicy?: GroupPolicy }) => ({
    groupPolicy:
      params.groupPolicy ?? (params.providerConfigPresent ? (params.defaultGroupPolicy ?? usual) : "allowlist"),
    providerMissingFallbackApplied: !params.providerConfigPresent && params.groupPolicy === undefined,
  });

export const resolveAllowlistProviderRuntimeGroupPolicy = resolverFor("allowlist");

export const resolveOpenProviderRuntimeGroupPolicy = resolverFor("open");

const WARNED = Symbol.for("chela.groupPolicyWarnings");

export const warnMissingProviderGroupPolicyFallbackOnce = (params: {
  providerMissingFallbackApplied: boolean;
  providerKey: string;
  accountId?: string;
  blockedLabel?: string;
  log: (message: string) => void;
}): boolean => {
  const { providerKey, accountId, blockedLabel } = params;
  const warned = resolveGlobalSingleton(WARNED, () => new Set<string>());
  const key = JSON.stringify([providerKey, accountId]);
  if (!params.providerMissingFallbackApplied || warned.has(key)) return false;
  warned.add(key);
  const blocked = blockedLabel?.trim() || GROUP_POLICY_BLOCKED_LABEL.group;
  params.log(
    `The config has no channels.${providerKey}, so ${blocked} are refused. Set its groupPolicy to allow them.`,
  );
  return true;
};
