/** An account's settings are its own over those at the root of its channel's section. */
import { getIn, isRecord } from "../../../../domain/data.js";
import { type Accounts, type ChannelAccountKeyPolicy, resolveNormalizedAccountEntry } from "./entries.js";
import { omitKeys } from "./section.js";

type Fields = Record<string, unknown>;

export interface AccountMergeOptions {
  /** Root keys that accounts do not inherit, beside `accounts`. */
  omitKeys?: string[];
  /** Objects that are merged one level deep, and not replaced. */
  nestedObjectKeys?: string[];
  /** Collections for which an empty one means "as at the root". */
  inheritEmptyKeys?: Record<string, "array" | "object">;
  /** An account's `*` does not widen a root `allowFrom` that names senders. */
  preserveRootAllowFrom?: boolean;
}

const isWildcard = (entry: unknown): boolean => String(entry).trim() === "*";

const namesSender = (entry: unknown): boolean => !isWildcard(entry) && String(entry).trim() !== "";

const isEmpty = (value: unknown, kind: "array" | "object"): boolean =>
  value == null || ((kind === "array" ? Array.isArray(value) : isRecord(value)) && Object.keys(value).length === 0);

export const mergeAccountConfig = <Config extends Fields>(
  params: AccountMergeOptions & { channelConfig: Config | undefined; accountConfig: Partial<Config> | undefined },
): Config => {
  const root = omitKeys(params.channelConfig ?? {}, ["accounts", ...(params.omitKeys ?? [])]);
  const own: Fields = params.accountConfig ?? {};
  const merged = { ...root, ...own };
  for (const key of params.nestedObjectKeys ?? []) {
    const [under, over] = [getIn(root, [key]), getIn(own, [key])];
    if (isRecord(under) && isRecord(over)) merged[key] = { ...under, ...over };
  }
  for (const [key, kind] of Object.entries(params.inheritEmptyKeys ?? {})) {
    if (isEmpty(getIn(own, [key]), kind)) merged[key] = getIn(root, [key]);
  }
  const [shared, given] = [root.allowFrom, own.allowFrom];
  if (params.preserveRootAllowFrom && Array.isArray(shared) && Array.isArray(given)) {
    if (shared.some(namesSender) && given.some(isWildcard)) {
      const named = given.filter((entry) => !isWildcard(entry));
      merged.allowFrom = named.length > 0 ? named : shared;
    }
  }
  return merged as Config;
};

export const resolveMergedAccountConfig = <Config extends Fields>(
  params: AccountMergeOptions & {
    channelConfig: Config | undefined;
    accounts: Accounts<Partial<Config>>;
    accountId: string;
    normalizeAccountId?: (accountId: string) => string;
    channelId?: string;
    accountKeyPolicy?: ChannelAccountKeyPolicy;
  },
): Config => {
  const { accounts, accountId, normalizeAccountId, accountKeyPolicy } = params;
  const accountConfig = resolveNormalizedAccountEntry(accounts, accountId, normalizeAccountId, accountKeyPolicy);
  return mergeAccountConfig({ ...params, accountConfig });
};

/** The account's flag for an action, else the channel's, else the caller's default. */
export const createAccountActionGate =
  <Actions extends Record<string, boolean | undefined>>(params: { baseActions?: Actions; accountActions?: Actions }) =>
  (key: keyof Actions, defaultValue = true): boolean => {
    const flags = [params.accountActions, params.baseActions].map((actions) => getIn(actions, [String(key)]));
    return (flags.find((flag) => flag !== undefined) as boolean | undefined) ?? defaultValue;
  };

/** A caller that names no account gets the channel's default one, if `default` itself has no credential. */
export const resolveAccountWithDefaultFallback = <Account>(params: {
  accountId?: string | null;
  normalizeAccountId: (accountId?: string | null) => string;
  resolvePrimary: (accountId: string) => Account;
  hasCredential: (account: Account) => boolean;
  resolveDefaultAccountId: () => string;
}): Account => {
  const id = params.normalizeAccountId(params.accountId);
  const primary = params.resolvePrimary(id);
  if (params.accountId?.trim() || params.hasCredential(primary)) return primary;
  const fallbackId = params.resolveDefaultAccountId();
  if (fallbackId === id) return primary;
  const fallback = params.resolvePrimary(fallbackId);
  return params.hasCredential(fallback) ? fallback : primary;
};
