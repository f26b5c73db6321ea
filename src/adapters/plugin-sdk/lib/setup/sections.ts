/** Edits of `channels.<id>`. Each gives a new config, and leaves the one that it was given alone. */
import type { ChannelSetupPromotion } from "../../../../domain/contract/channel-setup.js";
import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, isRecord, setIn } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
import { findHost } from "../host.js";

type Patch = Record<string, unknown>;

type InChannel = { cfg: OpenClawConfig; channelKey: string };

type InAccount = InChannel & { accountId: string };

export const recordAt = (value: unknown, ...path: string[]): Open => {
  const found = getIn(value, path);
  return isRecord(found) ? found : {};
};

export const sectionOf = (cfg: OpenClawConfig, channel: string): Open => recordAt(cfg, "channels", channel);

export const accountIn = (section: Open, accountId: string): Open => recordAt(section, "accounts", accountId);

const accountKeys = (section: Open): string[] => Object.keys(recordAt(section, "accounts"));

const withSection = (cfg: OpenClawConfig, channel: string, section: unknown): OpenClawConfig =>
  setIn(cfg, ["channels", channel], section) as OpenClawConfig;

const withAccount = (section: Open, accountId: string, account: Patch): unknown =>
  setIn(section, ["accounts", accountId], account);

export const without = (record: Open, keys: readonly string[] = []): Open =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));

export const patchTopLevelChannelConfigSection = (params: {
  cfg: OpenClawConfig;
  channel: string;
  enabled?: boolean;
  clearFields?: readonly string[];
  patch: Patch;
}): OpenClawConfig =>
  withSection(params.cfg, params.channel, {
    ...without(sectionOf(params.cfg, params.channel), params.clearFields),
    ...(params.enabled && { enabled: true }),
    ...params.patch,
  });

export const setSetupChannelEnabled = (cfg: OpenClawConfig, channel: string, enabled: boolean): OpenClawConfig =>
  patchTopLevelChannelConfigSection({ cfg, channel, patch: { enabled } });

/** The default account's settings are the channel's own. Any other's are under `accounts`. */
export const patchScopedAccountConfig = (
  params: InAccount & {
    patch: Patch;
    /** In place of `patch`, under `accounts`. */
    accountPatch?: Patch;
    clearFields?: readonly string[];
    ensureChannelEnabled?: boolean;
    ensureAccountEnabled?: boolean;
    scopeDefaultToAccounts?: boolean;
  },
): OpenClawConfig => {
  const { cfg, channelKey: channel, patch, clearFields, ensureChannelEnabled: enabled = true } = params;
  const accountId = normalizeAccountId(params.accountId);
  if (accountId === DEFAULT_ACCOUNT_ID && !params.scopeDefaultToAccounts) {
    return patchTopLevelChannelConfigSection({ cfg, channel, enabled, clearFields, patch });
  }
  const section = sectionOf(cfg, channel);
  const account = without(accountIn(section, accountId), clearFields);
  return withSection(
    cfg,
    channel,
    withAccount({ ...section, ...(enabled && { enabled }) }, accountId, {
      ...account,
      ...((params.ensureAccountEnabled ?? enabled) && { enabled: account.enabled !== false }),
      ...(params.accountPatch ?? patch),
    }),
  );
};

export const applySetupAccountConfigPatch = ({ cfg, channelKey, accountId, patch }: InAccount & { patch: Patch }) =>
  patchScopedAccountConfig({ cfg, channelKey, accountId, patch });

type Naming = InAccount & { name?: string; alwaysUseAccounts?: boolean };

export const applyAccountNameToChannelSection = (params: Naming): OpenClawConfig => {
  const { cfg, channelKey } = params;
  const name = params.name?.trim();
  if (!name) return cfg;
  const accountId = normalizeAccountId(params.accountId);
  const section = sectionOf(cfg, channelKey);
  const isDefault = accountId === DEFAULT_ACCOUNT_ID;
  if (isDefault && !params.alwaysUseAccounts && accountKeys(section).length === 0) {
    return withSection(cfg, channelKey, { ...section, name });
  }
  const named = { ...accountIn(section, accountId), name };
  return withSection(cfg, channelKey, withAccount(without(section, isDefault ? ["name"] : []), accountId, named));
};

/** A name on the channel itself would pass to each further account, so it goes to the default one. */
export const migrateBaseNameToDefaultAccount = (
  params: InChannel & { alwaysUseAccounts?: boolean },
): OpenClawConfig => {
  const { cfg, channelKey } = params;
  const section = sectionOf(cfg, channelKey);
  const name = typeof section.name === "string" && section.name.trim();
  if (params.alwaysUseAccounts || !name) return cfg;
  const account = accountIn(section, DEFAULT_ACCOUNT_ID);
  const named = { ...account, name: account.name || name };
  return withSection(cfg, channelKey, withAccount(without(section, ["name"]), DEFAULT_ACCOUNT_ID, named));
};

export const prepareScopedSetupConfig = (params: Naming & { migrateBaseName?: boolean }): OpenClawConfig => {
  const cfg = applyAccountNameToChannelSection(params);
  const migrates = params.migrateBaseName && normalizeAccountId(params.accountId) !== DEFAULT_ACCOUNT_ID;
  return migrates ? migrateBaseNameToDefaultAccount({ ...params, cfg }) : cfg;
};

/** Settings that belong to one account, on any channel. */
const ACCOUNT_KEYS = [
  ...["name", "token", "tokenFile", "botToken", "secret", "webhookPath", "webhookUrl", "defaultTo"],
  ...["dm", "dmPolicy", "allowFrom", "groups", "groupPolicy", "groupAllowFrom", "allowBots", "actions", "mediaMaxMb"],
  ...["streaming", "blockStreaming", "textChunkLimit", "chunkMode", "responsePrefix", "ackReaction", "replyToMode"],
];

/** Taken to be an account's too, where the channel does not list its own. */
const PRESUMED_KEYS = ["appToken", "accessToken", "password", "userId", "httpUrl", "webhookSecret", "rooms"];

const promotionTarget = (section: Open, surface: ChannelSetupPromotion | undefined): string => {
  const keys = accountKeys(section);
  const keyOf = (id: string) => keys.find((key) => normalizeAccountId(key) === normalizeAccountId(id));
  const asked = surface?.resolveSingleAccountPromotionTarget?.({ channel: section })?.trim();
  if (asked) return keyOf(asked) ?? normalizeAccountId(asked);
  const preferred = typeof section.defaultAccount === "string" ? keyOf(section.defaultAccount) : undefined;
  return preferred ?? (keys.length === 1 ? keys[0] : keyOf(DEFAULT_ACCOUNT_ID)) ?? DEFAULT_ACCOUNT_ID;
};

/** Before a channel gains an account: what is the first account's alone moves under `accounts`, so it is not inherited. */
export const moveSingleAccountChannelSectionToDefaultAccount = (
  params: InChannel & { setupSurface?: ChannelSetupPromotion },
): OpenClawConfig => {
  const { cfg, channelKey } = params;
  const registered = params.setupSurface ? undefined : findHost()?.channels.find(channelKey);
  const surface: ChannelSetupPromotion | undefined =
    params.setupSurface ?? registered?.setupContract ?? registered?.setup;
  if (surface?.configPromotion === "preserve-root" || !isRecord(getIn(cfg, ["channels", channelKey]))) return cfg;
  const section = sectionOf(cfg, channelKey);
  const hasAccounts = accountKeys(section).length > 0;
  const only = hasAccounts ? surface?.namedAccountPromotionKeys : undefined;
  const moving = [...ACCOUNT_KEYS, ...(surface?.singleAccountKeysToMove ?? PRESUMED_KEYS)].filter(
    (key) => getIn(section, [key]) !== undefined && (only?.includes(key) ?? true),
  );
  if (hasAccounts && moving.length === 0) return cfg;
  const target = promotionTarget(section, surface);
  const moved = Object.entries(section).filter(([key]) => moving.includes(key));
  const account = { ...Object.fromEntries(moved), ...accountIn(section, target) };
  return withSection(cfg, channelKey, withAccount(without(section, moving), target, account));
};

type AccountEdit = { cfg: OpenClawConfig; channel: string; accountId: string; setupSurface?: ChannelSetupPromotion };

const editAccount = ({ cfg, channel, accountId, setupSurface }: AccountEdit, patch: Patch, enable: boolean) => {
  const isFirstNamed = accountId !== DEFAULT_ACCOUNT_ID && accountKeys(sectionOf(cfg, channel)).length === 0;
  return patchScopedAccountConfig({
    cfg: isFirstNamed
      ? moveSingleAccountChannelSectionToDefaultAccount({ cfg, channelKey: channel, setupSurface })
      : cfg,
    channelKey: channel,
    accountId,
    patch,
    ensureChannelEnabled: enable,
  });
};

export const patchChannelConfigForAccount = (params: AccountEdit & { patch: Patch }): OpenClawConfig =>
  editAccount(params, params.patch, true);

export const setAccountAllowFromForChannel = (params: AccountEdit & { allowFrom: string[] }): OpenClawConfig =>
  editAccount(params, { allowFrom: params.allowFrom }, false);
