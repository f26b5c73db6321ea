/**
 * A channel's `config` adapter, for three layouts of its section: scoped (accounts under `accounts`), top-level (the
 * section is the one account) and hybrid (the default account at the root, and the others under `accounts`).
 */
import type { ChannelConfigAdapter } from "../../../../domain/contract/channels.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
import { normalizeStringEntries } from "../coerce/lists.js";
import {
  clearSectionFields,
  deleteAccountFromConfigSection,
  setAccountEnabledInConfigSection,
  setSectionEnabled,
} from "./edits.js";
import type { ChannelAccountKeyPolicy } from "./entries.js";
import { withSection } from "./section.js";

type AllowFrom = Array<string | number>;

type Scope<Config> = { cfg: Config; accountId?: string | null | undefined };

type Members<Account, Key extends string> = Required<Pick<ChannelConfigAdapter<Account>, Key>>;

type Base<Account> = Members<
  Account,
  "listAccountIds" | "resolveAccount" | "defaultAccountId" | "setAccountEnabled" | "deleteAccount"
> & { inspectAccount?: ((cfg: OpenClawConfig, accountId?: string | null) => unknown) | undefined };

interface Accessors {
  resolveAllowFrom(params: Scope<OpenClawConfig>): string[];
  formatAllowFrom(params: Scope<OpenClawConfig> & { allowFrom: AllowFrom }): string[];
  resolveDefaultTo?(params: Scope<OpenClawConfig>): string | undefined;
}

interface AccessorParams<Account> {
  resolveAllowFrom: (account: Account) => AllowFrom | null | undefined;
  formatAllowFrom: (allowFrom: AllowFrom) => string[];
  resolveDefaultTo?: (account: Account) => string | number | null | undefined;
}

interface NamedParams<Account, Config> {
  sectionKey: string;
  accountKeyPolicy?: ChannelAccountKeyPolicy;
  listAccountIds: (cfg: Config) => string[];
  resolveAccount: (cfg: Config, accountId?: string | null) => Account;
  defaultAccountId: (cfg: Config) => string;
  inspectAccount?: (cfg: Config, accountId?: string | null) => unknown;
  /** What the default account has at the section's root. */
  clearBaseFields: string[];
}

type ScopedParams<Account, Config> = NamedParams<Account, Config> & { allowTopLevel?: boolean };

type HybridParams<Account, Config> = NamedParams<Account, Config> & { preserveSectionOnDefaultDelete?: boolean };

interface TopLevelParams<Account, Config> {
  sectionKey: string;
  resolveAccount: (cfg: Config) => Account;
  listAccountIds?: (cfg: Config) => string[];
  defaultAccountId?: (cfg: Config) => string;
  inspectAccount?: (cfg: Config) => unknown;
  deleteMode?: "remove-section" | "clear-fields";
  clearBaseFields?: string[];
}

/** `resolveAccessorAccount` reads an account without its secrets, which may not be at hand. */
type WithAccessors<Read, Config> = AccessorParams<Read> & { resolveAccessorAccount?: (params: Scope<Config>) => Read };

export const mapAllowFromEntries = (allowFrom: AllowFrom | null | undefined): string[] => (allowFrom ?? []).map(String);

export const formatTrimmedAllowFromEntries = (allowFrom: AllowFrom): string[] => normalizeStringEntries(allowFrom);

export const resolveOptionalConfigString = (value: string | number | null | undefined): string | undefined =>
  String(value ?? "").trim() || undefined;

export const adaptScopedAccountAccessor =
  <Result, Config extends OpenClawConfig = OpenClawConfig>(accessor: (params: Scope<Config>) => Result) =>
  (cfg: Config, accountId?: string | null): Result =>
    accessor({ cfg, accountId });

export const createScopedAccountConfigAccessors = <Account, Config extends OpenClawConfig = OpenClawConfig>(
  params: AccessorParams<Account> & { resolveAccount: (params: Scope<Config>) => Account },
): Accessors => {
  const { resolveDefaultTo } = params;
  const read = ({ cfg, accountId }: Scope<OpenClawConfig>) => params.resolveAccount({ cfg: cfg as Config, accountId });
  return {
    resolveAllowFrom: (scope) => mapAllowFromEntries(params.resolveAllowFrom(read(scope))),
    formatAllowFrom: ({ allowFrom }) => params.formatAllowFrom(allowFrom),
    ...(resolveDefaultTo && {
      resolveDefaultTo: (scope) => resolveOptionalConfigString(resolveDefaultTo(read(scope))),
    }),
  };
};

export const createScopedChannelConfigBase = <Account, Config extends OpenClawConfig = OpenClawConfig>(
  params: ScopedParams<Account, Config>,
): Base<Account> => {
  const { sectionKey, accountKeyPolicy, clearBaseFields, allowTopLevel = true, inspectAccount } = params;
  const place = (accountId: string) => ({ sectionKey, accountKeyPolicy, accountId: normalizeAccountId(accountId) });
  return {
    listAccountIds: (cfg) => params.listAccountIds(cfg as Config),
    resolveAccount: (cfg, accountId) => params.resolveAccount(cfg as Config, accountId),
    inspectAccount: inspectAccount && ((cfg, accountId) => inspectAccount(cfg as Config, accountId)),
    defaultAccountId: (cfg) => params.defaultAccountId(cfg as Config),
    setAccountEnabled: ({ cfg, accountId, enabled }) =>
      setAccountEnabledInConfigSection({ cfg, ...place(accountId), enabled, allowTopLevel }),
    deleteAccount: ({ cfg, accountId }) =>
      deleteAccountFromConfigSection({ cfg, ...place(accountId), clearBaseFields }),
  };
};

export const createHybridChannelConfigBase = <Account, Config extends OpenClawConfig = OpenClawConfig>(
  params: HybridParams<Account, Config>,
): Base<Account> => {
  const scoped = createScopedChannelConfigBase(params);
  const isDefault = (accountId: string) => normalizeAccountId(accountId) === DEFAULT_ACCOUNT_ID;
  return {
    ...scoped,
    setAccountEnabled: (change) =>
      isDefault(change.accountId)
        ? setSectionEnabled(change.cfg, params.sectionKey, change.enabled)
        : scoped.setAccountEnabled(change),
    deleteAccount: (change) =>
      params.preserveSectionOnDefaultDelete && isDefault(change.accountId)
        ? clearSectionFields(change.cfg, params.sectionKey, params.clearBaseFields)
        : scoped.deleteAccount(change),
  };
};

export const createTopLevelChannelConfigBase = <Account, Config extends OpenClawConfig = OpenClawConfig>(
  params: TopLevelParams<Account, Config>,
): Base<Account> => {
  const { sectionKey, inspectAccount } = params;
  return {
    listAccountIds: (cfg) => params.listAccountIds?.(cfg as Config) ?? [DEFAULT_ACCOUNT_ID],
    resolveAccount: (cfg) => params.resolveAccount(cfg as Config),
    inspectAccount: inspectAccount && ((cfg) => inspectAccount(cfg as Config)),
    defaultAccountId: (cfg) => params.defaultAccountId?.(cfg as Config) ?? DEFAULT_ACCOUNT_ID,
    setAccountEnabled: ({ cfg, enabled }) => setSectionEnabled(cfg, sectionKey, enabled),
    deleteAccount: ({ cfg }) =>
      params.deleteMode === "clear-fields"
        ? clearSectionFields(cfg, sectionKey, params.clearBaseFields ?? [])
        : withSection(cfg, sectionKey, undefined),
  };
};

const withAccessors = <Account, Read, Config extends OpenClawConfig>(
  base: Base<Account>,
  params: WithAccessors<Read, Config>,
): Base<Account> & Accessors => ({
  ...base,
  ...createScopedAccountConfigAccessors<Read, Config>({
    ...params,
    resolveAccount:
      params.resolveAccessorAccount ?? (({ cfg, accountId }) => base.resolveAccount(cfg, accountId) as unknown as Read),
  }),
});

export const createScopedChannelConfigAdapter = <
  Account,
  Read = Account,
  Config extends OpenClawConfig = OpenClawConfig,
>(
  params: ScopedParams<Account, Config> & WithAccessors<Read, Config>,
): Base<Account> & Accessors => withAccessors(createScopedChannelConfigBase(params), params);

export const createHybridChannelConfigAdapter = <
  Account,
  Read = Account,
  Config extends OpenClawConfig = OpenClawConfig,
>(
  params: HybridParams<Account, Config> & WithAccessors<Read, Config>,
): Base<Account> & Accessors => withAccessors(createHybridChannelConfigBase(params), params);

export const createTopLevelChannelConfigAdapter = <
  Account,
  Read = Account,
  Config extends OpenClawConfig = OpenClawConfig,
>(
  params: TopLevelParams<Account, Config> & WithAccessors<Read, Config>,
): Base<Account> & Accessors => withAccessors(createTopLevelChannelConfigBase(params), params);
