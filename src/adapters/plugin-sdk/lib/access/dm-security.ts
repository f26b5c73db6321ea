/** What a channel's `security` adapter says of its direct messages, and where in the config that is set. */

import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID } from "../../account-id.js";
import type { IdentifierAuthentication } from "./ingress/identity.js";
import { formatPairingApproveHint } from "./pairing.js";
import type { Entries, GroupPolicy } from "./types.js";
import {
  createAllowlistProviderRestrictSendersWarningCollector,
  createConditionalWarningCollector,
  type RestrictSenders,
} from "./warnings.js";

interface Placement {
  channelKey: string;
  allowFromPathSuffix?: string;
  policyPathSuffix?: string;
  approveChannelId?: string;
  approveHint?: string;
  classifyEntryAuthentication?: (raw: string) => IdentifierAuthentication | undefined;
  inheritSharedDefaultsFromDefaultAccount?: boolean;
}

interface DmSecurity extends Placement {
  cfg: OpenClawConfig;
  accountId?: string | null;
  fallbackAccountId?: string | null;
  policy?: string | null;
  allowFrom?: Entries | null;
  defaultPolicy?: string;
  normalizeEntry?: (raw: string) => string;
}

/** The nearest section that sets the policy or the list, else the one in which the operator would set them. */
const sectionOf = (params: DmSecurity): string => {
  const { channelKey, policyPathSuffix = "dmPolicy", allowFromPathSuffix = "" } = params;
  const root = ["channels", channelKey];
  const own = [...root, "accounts", params.accountId ?? params.fallbackAccountId ?? DEFAULT_ACCOUNT_ID];
  const shared = params.inheritSharedDefaultsFromDefaultAccount ? [[...root, "accounts", DEFAULT_ACCOUNT_ID]] : [];
  const keys = [policyPathSuffix, allowFromPathSuffix || "allowFrom"].filter((key) => key && !key.includes("."));
  const setting = [own, ...shared, root].find((path) =>
    keys.some((key) => getIn(params.cfg, [...path, key]) !== undefined),
  );
  return `${(setting ?? (getIn(params.cfg, own) ? own : root)).join(".")}.`;
};

export const buildAccountScopedDmSecurityPolicy = (params: DmSecurity) => {
  const section = sectionOf(params);
  return {
    policy: params.policy ?? params.defaultPolicy ?? "pairing",
    allowFrom: params.allowFrom ?? [],
    policyPath: params.policyPathSuffix === undefined ? undefined : section + params.policyPathSuffix,
    allowFromPath: section + (params.allowFromPathSuffix ?? ""),
    approveHint: params.approveHint ?? formatPairingApproveHint(params.approveChannelId ?? params.channelKey),
    normalizeEntry: params.normalizeEntry,
    classifyEntryAuthentication: params.classifyEntryAuthentication,
  };
};

export const createRestrictSendersChannelSecurity = <Account extends { accountId?: string | null }>(
  params: Placement &
    RestrictSenders & {
      resolveDmPolicy: (account: Account) => string | null | undefined;
      resolveDmAllowFrom: (account: Account) => Entries | null | undefined;
      resolveGroupPolicy: (account: Account) => GroupPolicy | null | undefined;
      resolveFallbackAccountId?: (account: Account) => string | null | undefined;
      providerConfigPresent?: (cfg: OpenClawConfig) => boolean;
      findingTitle?: string;
      defaultDmPolicy?: string;
      normalizeDmEntry?: (raw: string) => string;
      dmRouting?: Open;
    },
) => ({
  resolveDmPolicy: ({
    cfg,
    accountId,
    account,
  }: {
    cfg: OpenClawConfig;
    accountId?: string | null;
    account: Account;
  }) =>
    buildAccountScopedDmSecurityPolicy({
      ...params,
      cfg,
      accountId,
      fallbackAccountId: params.resolveFallbackAccountId?.(account) ?? account.accountId,
      policy: params.resolveDmPolicy(account),
      allowFrom: params.resolveDmAllowFrom(account),
      defaultPolicy: params.defaultDmPolicy,
      normalizeEntry: params.normalizeDmEntry,
    }),
  ...(params.dmRouting && { dmRouting: params.dmRouting }),
  collectWarnings: createConditionalWarningCollector.findings({
    collectWarnings: createAllowlistProviderRestrictSendersWarningCollector({
      ...params,
      providerConfigPresent:
        params.providerConfigPresent ?? ((cfg) => getIn(cfg.channels, [params.channelKey]) !== undefined),
    }),
    checkId: `channels.${params.channelKey}.groups.open`,
    severity: "warn",
    title: params.findingTitle ?? `${params.surface} are open to anyone`,
  }),
});

export const coerceNativeSetting = (value: unknown): boolean | "auto" | undefined =>
  typeof value === "boolean" || value === "auto" ? value : undefined;
