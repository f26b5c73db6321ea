/** Turning an account on or off, deleting it, and clearing its fields. Each gives a new config. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, isRecord, isText } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
import { type ChannelAccountKeyPolicy, resolveAccountKey } from "./entries.js";
import { accountsOf, omitKeys, sectionOf, unlessEmpty, withSection } from "./section.js";

interface AccountInSection {
  cfg: OpenClawConfig;
  sectionKey: string;
  accountId: string;
  accountKeyPolicy?: ChannelAccountKeyPolicy | undefined;
}

export const setSectionEnabled = (cfg: OpenClawConfig, sectionKey: string, enabled: boolean): OpenClawConfig =>
  withSection(cfg, sectionKey, { ...sectionOf(cfg, sectionKey), enabled });

export const clearSectionFields = (cfg: OpenClawConfig, sectionKey: string, fields: string[]): OpenClawConfig => {
  const section = sectionOf(cfg, sectionKey);
  return section ? withSection(cfg, sectionKey, omitKeys(section, fields)) : cfg;
};

/** With `allowTopLevel`, the default account of a section that has no `accounts` is the section itself. */
export const setAccountEnabledInConfigSection = (
  params: AccountInSection & { enabled: boolean; allowTopLevel?: boolean },
): OpenClawConfig => {
  const { cfg, sectionKey, enabled } = params;
  const id = params.accountId || DEFAULT_ACCOUNT_ID;
  const section = sectionOf(cfg, sectionKey);
  const accounts = accountsOf(section);
  if (params.allowTopLevel && id === DEFAULT_ACCOUNT_ID && !accounts)
    return setSectionEnabled(cfg, sectionKey, enabled);
  const key = resolveAccountKey(accounts, id, undefined, params.accountKeyPolicy, { allowMissing: true }) ?? id;
  return withSection(cfg, sectionKey, {
    ...section,
    accounts: { ...accounts, [key]: { ...accounts?.[key], enabled } },
  });
};

/** Deleting the default account takes the whole section with it, unless the section lists accounts. */
export const deleteAccountFromConfigSection = (
  params: AccountInSection & { clearBaseFields?: string[] },
): OpenClawConfig => {
  const { cfg, sectionKey } = params;
  const id = params.accountId || DEFAULT_ACCOUNT_ID;
  const section = sectionOf(cfg, sectionKey);
  if (!section) return cfg;
  const accounts = accountsOf(section) ?? {};
  const isDefault = id === DEFAULT_ACCOUNT_ID;
  if (isDefault && !unlessEmpty(accounts)) return withSection(cfg, sectionKey, undefined);

  const key = resolveAccountKey(accounts, id, undefined, params.accountKeyPolicy);
  const others = unlessEmpty(omitKeys(accounts, key === undefined ? [] : [key]));
  const twin = params.accountKeyPolicy && resolveAccountKey(others, id, undefined, params.accountKeyPolicy);
  if (twin !== undefined) {
    const message = `Deleting "${key}" of channels.${sectionKey}.accounts would put "${twin}" in its place. Rename or remove "${twin}" first.`;
    throw Object.assign(new Error(message), { code: "account_id_ambiguous" });
  }
  const root = omitKeys(section, ["accounts", ...((isDefault && params.clearBaseFields) || [])]);
  return withSection(cfg, sectionKey, others ? { ...root, accounts: others } : root);
};

const isSet = (value: unknown): boolean => (typeof value === "string" ? isText(value) : Boolean(value));

interface Clearing {
  fields: string[];
  /** A field counts as cleared even if it held nothing. */
  markClearedOnFieldPresence?: boolean;
}

/** `cleared` says that a value went, and `changed` that a key did. An account with nothing left is dropped. */
export const clearAccountEntryFields = <Entry extends object>(
  params: Clearing & {
    accounts?: Record<string, Entry> | undefined;
    channelId?: string;
    accountId: string;
    accountKeyPolicy?: ChannelAccountKeyPolicy | undefined;
    isValueSet?: (value: unknown) => boolean;
  },
): { nextAccounts?: Record<string, Entry> | undefined; changed: boolean; cleared: boolean } => {
  const { accounts, accountKeyPolicy: policy, isValueSet = isSet } = params;
  const id = params.accountId || DEFAULT_ACCOUNT_ID;
  const key = policy ? (resolveAccountKey(accounts, id, undefined, policy) ?? normalizeAccountId(id)) : id;
  const entry = getIn(accounts, [key]);
  const present = params.fields.filter((field) => isRecord(entry) && Object.hasOwn(entry, field));
  if (!accounts || !isRecord(entry) || present.length === 0) {
    return { nextAccounts: accounts, changed: false, cleared: false };
  }
  const rest = unlessEmpty(omitKeys(entry, present)) as Entry | undefined;
  return {
    nextAccounts: rest ? { ...accounts, [key]: rest } : unlessEmpty(omitKeys(accounts, [key])),
    changed: true,
    cleared: params.markClearedOnFieldPresence === true || present.some((field) => isValueSet(entry[field])),
  };
};

/** For a sign-out. The default account's fields go from the section's root too, and so does whatever that empties. */
export const clearAccountFieldsFromConfigSection = (
  params: AccountInSection & Clearing,
): { nextConfig: OpenClawConfig; changed: boolean; cleared: boolean } => {
  const { cfg, sectionKey, fields } = params;
  const section = sectionOf(cfg, sectionKey) ?? {};
  const atRoot = params.accountId === DEFAULT_ACCOUNT_ID && fields.some((field) => getIn(section, [field]));
  const { nextAccounts, changed, cleared } = clearAccountEntryFields({ ...params, accounts: accountsOf(section) });
  if (!atRoot && !changed) return { nextConfig: cfg, changed, cleared };

  const root = omitKeys(section, atRoot ? fields : []);
  const next = nextAccounts ? { ...root, accounts: nextAccounts } : omitKeys(root, ["accounts"]);
  return { nextConfig: withSection(cfg, sectionKey, unlessEmpty(next)), changed: true, cleared: cleared || atRoot };
};
