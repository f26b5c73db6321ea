/** Who may write to a channel, as a wizard sets it. An open DM policy always brings the wildcard that it needs. */
import type {
  ChannelSetupDmPolicy,
  ChannelSetupPromotion,
  DmPolicy,
  GroupPolicy,
} from "../../../../domain/contract/channel-setup.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { DEFAULT_ACCOUNT_ID } from "../../account-id.js";
import { addWildcardAllowFrom, type Entries } from "./entries.js";
import { accountIn, patchChannelConfigForAccount, patchTopLevelChannelConfigSection, sectionOf } from "./sections.js";

type Channel = { channel: string; enabled?: boolean };

type WithSenders = { channel: string; getAllowFrom?: (cfg: OpenClawConfig) => Entries | undefined };

const dmPatch = (dmPolicy: DmPolicy, allowFrom: Entries | null | undefined) => ({
  dmPolicy,
  ...(dmPolicy === "open" && { allowFrom: addWildcardAllowFrom(allowFrom) }),
});

export const setTopLevelChannelAllowFrom = (params: Channel & { cfg: OpenClawConfig; allowFrom: string[] }) =>
  patchTopLevelChannelConfigSection({ ...params, patch: { allowFrom: params.allowFrom } });

export const setTopLevelChannelGroupPolicy = (params: Channel & { cfg: OpenClawConfig; groupPolicy: GroupPolicy }) =>
  patchTopLevelChannelConfigSection({ ...params, patch: { groupPolicy: params.groupPolicy } });

export const setTopLevelChannelDmPolicyWithAllowFrom = (
  params: WithSenders & { cfg: OpenClawConfig; dmPolicy: DmPolicy },
): OpenClawConfig => {
  const { cfg, channel } = params;
  const allowFrom = params.getAllowFrom?.(cfg) ?? sectionOf(cfg, channel).allowFrom;
  return patchTopLevelChannelConfigSection({ cfg, channel, patch: dmPatch(params.dmPolicy, allowFrom) });
};

export const createTopLevelChannelAllowFromSetter = (params: Channel) => (cfg: OpenClawConfig, allowFrom: string[]) =>
  setTopLevelChannelAllowFrom({ ...params, cfg, allowFrom });

export const createTopLevelChannelGroupPolicySetter =
  (params: Channel) => (cfg: OpenClawConfig, groupPolicy: GroupPolicy) =>
    setTopLevelChannelGroupPolicy({ ...params, cfg, groupPolicy });

export const createTopLevelChannelDmPolicySetter = (params: WithSenders) => (cfg: OpenClawConfig, dmPolicy: DmPolicy) =>
  setTopLevelChannelDmPolicyWithAllowFrom({ ...params, cfg, dmPolicy });

export const createTopLevelChannelDmPolicy = ({
  getAllowFrom,
  ...policy
}: WithSenders & Omit<ChannelSetupDmPolicy, "setPolicy">): ChannelSetupDmPolicy => ({
  ...policy,
  setPolicy: createTopLevelChannelDmPolicySetter({ channel: policy.channel, getAllowFrom }),
});

const keysOf = (channel: string, accountId = DEFAULT_ACCOUNT_ID, policy = "dmPolicy", allowFrom = "allowFrom") => {
  const at = accountId === DEFAULT_ACCOUNT_ID ? `channels.${channel}` : `channels.${channel}.accounts.${accountId}`;
  return { policyKey: `${at}.${policy}`, allowFromKey: `${at}.${allowFrom}` };
};

type DmSettings = { dmPolicy?: DmPolicy; allowFrom?: Entries | null };

type Account<Settings> = { accountId: string; config: Settings };

type Context<Settings> = { cfg: OpenClawConfig; requestedAccountId?: string; account: Account<Settings> };

type Change<Settings> = Context<Settings> & { policy: DmPolicy; allowFrom?: string[] };

type Prompting = Required<Pick<ChannelSetupDmPolicy, "promptAllowFrom">>;

/** A DM policy step that knows of accounts. */
export const createChannelDmPolicy = <Settings extends DmSettings>(
  params: Prompting & {
    label: string;
    channel: string;
    policyKey?: string;
    allowFromKey?: string;
    policyPath?: string;
    allowFromPath?: string;
    resolveAccount: (cfg: OpenClawConfig, accountId?: string) => Account<Settings>;
    resolveConfigKeys?: (context: Context<Settings>) => { policyKey: string; allowFromKey: string };
    resolveAllowFrom?: (change: Change<Settings>) => string[] | undefined;
    buildPatch?: (change: Change<Settings>) => Record<string, unknown>;
    applyPatch?: (context: Context<Settings> & { patch: Record<string, unknown> }) => OpenClawConfig;
    setupSurface?: ChannelSetupPromotion | (() => ChannelSetupPromotion);
  },
): ChannelSetupDmPolicy & Prompting => {
  const { label, channel, promptAllowFrom, setupSurface: surface } = params;
  const contextOf = (cfg: OpenClawConfig, requestedAccountId?: string): Context<Settings> => ({
    cfg,
    requestedAccountId,
    account: params.resolveAccount(cfg, requestedAccountId),
  });
  const usual = keysOf(channel, DEFAULT_ACCOUNT_ID, params.policyPath, params.allowFromPath);
  return {
    label,
    channel,
    policyKey: params.policyKey ?? usual.policyKey,
    allowFromKey: params.allowFromKey ?? usual.allowFromKey,
    resolveConfigKeys: (cfg, requested) => {
      const context = contextOf(cfg, requested);
      const { accountId } = context.account;
      const named = keysOf(channel, accountId, params.policyPath, params.allowFromPath);
      return params.resolveConfigKeys?.(context) ?? named;
    },
    getCurrent: (cfg, accountId) => params.resolveAccount(cfg, accountId).config.dmPolicy ?? "pairing",
    setPolicy: (cfg, policy, requested) => {
      const context = contextOf(cfg, requested);
      const { accountId, config } = context.account;
      const allowFrom = params.resolveAllowFrom
        ? params.resolveAllowFrom({ ...context, policy })
        : dmPatch(policy, config.allowFrom).allowFrom;
      const patch = params.buildPatch?.({ ...context, policy, allowFrom }) ?? {
        dmPolicy: policy,
        ...(allowFrom && { allowFrom }),
      };
      if (params.applyPatch) return params.applyPatch({ ...context, patch });
      const setupSurface = typeof surface === "function" ? surface() : surface;
      return patchChannelConfigForAccount({ cfg, channel, accountId, patch, setupSurface });
    },
    promptAllowFrom,
  };
};

/** Writes beside an older `dm` block, which it leaves switched on unless it was off. */
export const patchBesideDmBlock = (cfg: OpenClawConfig, channel: string, patch: Record<string, unknown>) => {
  const { dm } = sectionOf(cfg, channel);
  const block = { ...dm, enabled: dm?.enabled !== false };
  return patchTopLevelChannelConfigSection({ cfg, channel, patch: { ...patch, dm: block } });
};

/** For a channel whose config may still have `dm.policy` and `dm.allowFrom`. */
export const createLegacyCompatChannelDmPolicy = (
  params: Pick<ChannelSetupDmPolicy, "label" | "channel" | "promptAllowFrom">,
): ChannelSetupDmPolicy => {
  const { channel } = params;
  const isNamed = (accountId?: string): accountId is string => Boolean(accountId) && accountId !== DEFAULT_ACCOUNT_ID;
  const inherited = (cfg: OpenClawConfig, accountId: string | undefined, key: string, olderKey: string) => {
    const section = sectionOf(cfg, channel);
    const account = isNamed(accountId) ? accountIn(section, accountId) : {};
    return account[key] ?? account.dm?.[olderKey] ?? section[key] ?? section.dm?.[olderKey];
  };
  return {
    ...params,
    ...keysOf(channel),
    resolveConfigKeys: (_, accountId) => keysOf(channel, accountId || undefined),
    getCurrent: (cfg, accountId) => inherited(cfg, accountId, "dmPolicy", "policy") ?? "pairing",
    setPolicy: (cfg, policy, accountId) => {
      const patch = dmPatch(policy, inherited(cfg, accountId, "allowFrom", "allowFrom"));
      return isNamed(accountId)
        ? patchChannelConfigForAccount({ cfg, channel, accountId, patch })
        : patchBesideDmBlock(cfg, channel, patch);
    },
  };
};
