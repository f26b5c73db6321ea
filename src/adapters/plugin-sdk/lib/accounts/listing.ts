import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, isText } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId, normalizeOptionalAccountId } from "../../account-id.js";
import { uniqueStrings } from "../coerce/lists.js";
import { readStringValue } from "../coerce/strings.js";
import { findHost } from "../host.js";
import { resolveMergedAccountConfig } from "./merge.js";
import { accountsOf, sectionOf } from "./section.js";

/** Anything but nothing and blank text. */
export const hasConfiguredAccountValue = (value: unknown): boolean =>
  typeof value === "string" ? isText(value) : value != null;

export const listConfiguredAccountIds = (params: {
  accounts: Record<string, unknown> | undefined;
  normalizeAccountId: (accountId: string) => string;
}): string[] =>
  uniqueStrings(
    Object.keys(params.accounts ?? {})
      .filter(Boolean)
      .map((key) => params.normalizeAccountId(key)),
  );

/** Each id once, sorted. */
export const listCombinedAccountIds = (params: {
  configuredAccountIds: Iterable<string>;
  additionalAccountIds?: Iterable<string>;
  implicitAccountId?: string | undefined;
  fallbackAccountIdWhenEmpty?: string | undefined;
}): string[] => {
  const { configuredAccountIds, additionalAccountIds = [], implicitAccountId = "" } = params;
  const ids = uniqueStrings([...configuredAccountIds, ...additionalAccountIds, implicitAccountId]).filter(Boolean);
  if (ids.length === 0 && params.fallbackAccountIdWhenEmpty) return [params.fallbackAccountIdWhenEmpty];
  return ids.sort((a, b) => a.localeCompare(b));
};

/** The configured one if it is listed, else `default` if that is, else the first. */
export const resolveListedDefaultAccountId = (params: {
  accountIds: readonly string[];
  configuredDefaultAccountId?: string | undefined;
  allowUnlistedDefaultAccount?: boolean;
  /** In place of the first of several. */
  ambiguousFallbackAccountId?: string | undefined;
  normalizeListedAccountId?: ((accountId: string) => string) | undefined;
}): string => {
  const { accountIds, configuredDefaultAccountId: preferred } = params;
  const normalize = params.normalizeListedAccountId ?? normalizeAccountId;
  if (preferred && (params.allowUnlistedDefaultAccount || accountIds.some((id) => normalize(id) === preferred))) {
    return preferred;
  }
  if (accountIds.includes(DEFAULT_ACCOUNT_ID)) return DEFAULT_ACCOUNT_ID;
  return ((accountIds.length > 1 && params.ambiguousFallbackAccountId) || accountIds[0]) ?? DEFAULT_ACCOUNT_ID;
};

interface ListOptions<Config> {
  normalizeAccountId?: (id: string) => string;
  omitKeys?: Array<(keyof Config & string) | "defaultAccount">;
  nestedObjectKeys?: Array<keyof Config & string>;
  allowUnlistedDefaultAccount?: boolean;
  additionalAccountIds?: (cfg: OpenClawConfig) => Iterable<string>;
  fallbackAccountIdWhenEmpty?: string | false;
  /** A value in one of these makes a `default` account, beside the named ones. */
  implicitDefaultAccount?: { channelKeys?: readonly string[]; envVars?: readonly string[] };
  hasImplicitDefaultAccount?: (cfg: OpenClawConfig) => boolean;
  resolveImplicitAccountId?: (cfg: OpenClawConfig) => string | undefined;
}

export const createAccountListHelpers = <Config extends Record<string, unknown> = Record<string, unknown>>(
  channelKey: string,
  options: ListOptions<Config> = {},
) => {
  const accountsIn = (cfg: OpenClawConfig) => accountsOf(sectionOf(cfg, channelKey));

  const hasImplicitDefault = (cfg: OpenClawConfig): boolean => {
    const { channelKeys = [], envVars = [] } = options.implicitDefaultAccount ?? {};
    return (
      options.hasImplicitDefaultAccount?.(cfg) ||
      channelKeys.some((key) => hasConfiguredAccountValue(getIn(cfg, ["channels", channelKey, key]))) ||
      envVars.some((name) => hasConfiguredAccountValue((findHost()?.env ?? process.env)[name]))
    );
  };

  const listConfigured = (cfg: OpenClawConfig): string[] =>
    listConfiguredAccountIds({
      accounts: accountsIn(cfg),
      normalizeAccountId: options.normalizeAccountId ?? String,
    }).filter(Boolean);

  const listAccountIds = (cfg: OpenClawConfig): string[] =>
    listCombinedAccountIds({
      configuredAccountIds: listConfigured(cfg),
      additionalAccountIds: options.additionalAccountIds?.(cfg) ?? [],
      implicitAccountId: options.resolveImplicitAccountId
        ? options.resolveImplicitAccountId(cfg)
        : hasImplicitDefault(cfg)
          ? DEFAULT_ACCOUNT_ID
          : undefined,
      fallbackAccountIdWhenEmpty: (options.fallbackAccountIdWhenEmpty ?? DEFAULT_ACCOUNT_ID) || undefined,
    });

  return {
    listConfiguredAccountIds: listConfigured,
    listAccountIds,
    resolveDefaultAccountId: (cfg: OpenClawConfig): string =>
      resolveListedDefaultAccountId({
        accountIds: listAccountIds(cfg),
        configuredDefaultAccountId: normalizeOptionalAccountId(
          readStringValue(sectionOf(cfg, channelKey)?.defaultAccount),
        ),
        allowUnlistedDefaultAccount: options.allowUnlistedDefaultAccount ?? false,
      }),
    resolveAccountConfig: (cfg: OpenClawConfig, accountId: string): Config =>
      resolveMergedAccountConfig({
        ...options,
        channelConfig: sectionOf(cfg, channelKey),
        accounts: accountsIn(cfg),
        accountId,
      }) as Config,
  };
};
