/** Finding an account under a channel's `accounts`, whose keys the user may have spelt in another way. */
import { getIn, isText } from "../../../../domain/data.js";
import { normalizeAccountId, normalizeOptionalAccountId } from "../../account-id.js";
import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";

/** An entry whose key differs from the id in more than case counts only if it has this field itself. */
export interface ChannelAccountKeyPolicy {
  canonicalAliasesRequireOwnField: string;
}

export type Accounts<T> = Record<string, T> | undefined;

type Normalize = (accountId: string) => string;

const RESERVED_KEYS = ["__proto__", "constructor", "prototype"];

const storedKey = (
  accounts: Accounts<unknown>,
  accountId: string,
  normalize: Normalize | undefined,
  policy: ChannelAccountKeyPolicy | undefined,
): string | undefined => {
  const keys = Object.keys(accounts ?? {});
  const canonical = policy ? normalizeAccountId : normalize;
  const exact = policy ? normalizeAccountId(accountId) : accountId;
  if (keys.includes(exact) && !(canonical && RESERVED_KEYS.includes(exact))) return exact;
  const inAnyCase = () =>
    keys.find((key) => normalizeLowercaseStringOrEmpty(key) === normalizeLowercaseStringOrEmpty(exact));
  if (!canonical) return inAnyCase();

  // A key with nothing usable in it would otherwise pass for the default account.
  const aliases = keys.filter((key) => normalizeOptionalAccountId(key) && canonical(key) === canonical(accountId));
  if (!policy) return aliases[0];
  return inAnyCase() ?? aliases.find((key) => isText(getIn(accounts, [key, policy.canonicalAliasesRequireOwnField])));
};

/** The key as it is stored. With `allowMissing`, an account that is not there gets the key to write it under. */
export const resolveAccountKey = <T>(
  accounts: Accounts<T>,
  accountId: string,
  normalize?: Normalize,
  policy?: ChannelAccountKeyPolicy,
  options?: { allowMissing?: boolean; channelId?: string },
): string | undefined => {
  if (!options?.allowMissing) return storedKey(accounts, accountId, normalize, policy);
  if (RESERVED_KEYS.includes(normalizeLowercaseStringOrEmpty(accountId))) {
    const message = `"${accountId}" cannot be the id of an account. Give the account another name.`;
    throw Object.assign(new Error(message), { code: "account_id_reserved" });
  }
  return storedKey(accounts, accountId, normalize, policy) ?? (policy ? normalizeAccountId(accountId) : accountId);
};

export const resolveNormalizedAccountEntry = <T>(
  accounts: Accounts<T>,
  accountId: string,
  normalize: Normalize | undefined,
  policy?: ChannelAccountKeyPolicy,
): T | undefined => {
  const key = storedKey(accounts, accountId, normalize, policy);
  return key === undefined ? undefined : accounts?.[key];
};

/** By the exact key, else in any case. */
export const resolveAccountEntry = <T>(accounts: Accounts<T>, accountId: string): T | undefined =>
  resolveNormalizedAccountEntry(accounts, accountId, undefined);
