/** A channel's `allowlist` adapter, which shows and edits the lists in its config. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, setIn } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
import type { ConfigWriteTarget } from "../accounts/config-writes.js";
import { accountsOf, type Section, sectionOf } from "../accounts/section.js";
import { uniqueStrings } from "../coerce/lists.js";
import { asOptionalRecord } from "../coerce/records.js";
import { type AllowlistGroupOverride, type Entries, readConfiguredAllowlistEntries } from "./list-overrides.js";

type Scope = "dm" | "group";
type Where = { cfg: OpenClawConfig; accountId?: string | null };
type Paths = { readPaths: string[][]; writePath: string[]; cleanupPaths?: string[][] };

export const resolveDmGroupAllowlistConfigPaths = (scope: Scope): Paths => {
  const key = scope === "dm" ? "allowFrom" : "groupAllowFrom";
  return { readPaths: [[key]], writePath: [key] };
};

export const resolveLegacyDmAllowlistConfigPaths = (scope: Scope): Paths | null => {
  const older = ["dm", "allowFrom"];
  return scope === "dm" ? { readPaths: [["allowFrom"], older], writePath: ["allowFrom"], cleanupPaths: [older] } : null;
};

interface Editing {
  channelId: string;
  normalize: (params: Where & { values: Array<string | number> }) => string[];
}

type Edit = Where & { parsedConfig: Section; scope: Scope; action: "add" | "remove"; entry: string };

type EditResult =
  | { kind: "ok"; changed: boolean; pathLabel: string; writeTarget: ConfigWriteTarget }
  | { kind: "invalid-entry" }
  | null;

/** The editor changes `parsedConfig` in place. An account with no list of its own begins with the one it inherits. */
export const buildAccountScopedAllowlistConfigEditor =
  (
    params: Editing & {
      resolvePaths: (scope: Scope) => Paths | null;
      resolveEffectiveEntries?: (where: Where & { scope: Scope }) => Entries;
    },
  ) =>
  ({ cfg, parsedConfig, accountId: named, scope, action, entry }: Edit): EditResult => {
    const { channelId } = params;
    const paths = params.resolvePaths(scope);
    if (!paths) return null;
    const normal = (value: string): string[] => params.normalize({ cfg, accountId: named, values: [value] });
    const wanted = entry.trim() ? normal(entry.trim()) : [];
    if (wanted.length === 0) return { kind: "invalid-entry" };

    const accountId = normalizeAccountId(named);
    const isAccount = accountId !== DEFAULT_ACCOUNT_ID || accountsOf(sectionOf(parsedConfig, channelId)) !== undefined;
    const base = ["channels", channelId, ...(isAccount ? ["accounts", accountId] : [])];
    const own = paths.readPaths.map((path) => getIn(parsedConfig, [...base, ...path])).filter(Array.isArray);
    const stated = own.length > 0 ? own.flat() : params.resolveEffectiveEntries?.({ cfg, accountId: named, scope });
    const before = uniqueStrings(readConfiguredAllowlistEntries(stated));
    const others = before.filter((value) => !normal(value).some((form) => wanted.includes(form)));
    const changed = (action === "add") === (others.length === before.length);
    const written = [...base, ...paths.writePath];
    if (changed) {
      Object.assign(parsedConfig, setIn(parsedConfig, written, action === "add" ? [...before, entry.trim()] : others));
      for (const path of paths.cleanupPaths ?? [])
        delete asOptionalRecord(getIn(parsedConfig, [...base, ...path.slice(0, -1)]))?.[path.at(-1) ?? ""];
    }
    const writeTarget: ConfigWriteTarget = isAccount
      ? { kind: "account", scope: { channelId, accountId } }
      : { kind: "channel", scope: { channelId } };
    return { kind: "ok", changed, pathLabel: written.join("."), writeTarget };
  };

interface Lists<Account> extends Editing {
  resolveAccount: (where: Where) => Account;
  resolveDmAllowFrom: (account: Account, where: Where) => Entries;
  resolveGroupAllowFrom?: (account: Account) => Entries;
  resolveDmPolicy?: (account: Account) => string | null | undefined;
  resolveGroupPolicy?: (account: Account) => string | null | undefined;
  resolveGroupOverrides?: (account: Account) => AllowlistGroupOverride[] | undefined;
}

const adapterOf = <Account>(lists: Lists<Account>, resolvePaths: (scope: Scope) => Paths | null) => {
  const readConfig = ({ cfg, accountId }: Where) => {
    const account = lists.resolveAccount({ cfg, accountId });
    return {
      dmAllowFrom: readConfiguredAllowlistEntries(lists.resolveDmAllowFrom(account, { cfg, accountId })),
      groupAllowFrom:
        lists.resolveGroupAllowFrom && readConfiguredAllowlistEntries(lists.resolveGroupAllowFrom(account)),
      dmPolicy: lists.resolveDmPolicy?.(account) ?? undefined,
      groupPolicy: lists.resolveGroupPolicy?.(account) ?? undefined,
      groupOverrides: lists.resolveGroupOverrides?.(account),
    };
  };
  return {
    supportsScope: ({ scope }: { scope: Scope | "all" }): boolean => scope === "dm" || resolvePaths("group") !== null,
    readConfig,
    applyConfigEdit: buildAccountScopedAllowlistConfigEditor({
      ...lists,
      resolvePaths,
      resolveEffectiveEntries: (where) => readConfig(where)[where.scope === "dm" ? "dmAllowFrom" : "groupAllowFrom"],
    }),
  };
};

export const buildDmGroupAccountAllowlistAdapter = <Account>(lists: Lists<Account>) =>
  adapterOf(lists, resolveDmGroupAllowlistConfigPaths);

export const buildLegacyDmAccountAllowlistAdapter = <Account>(lists: Lists<Account>) =>
  adapterOf(lists, resolveLegacyDmAllowlistConfigPaths);

/** Without a token there is nobody to ask, so no names. */
export const createAccountScopedAllowlistNameResolver =
  <Account, Name>(params: {
    resolveAccount: (where: Where) => Account;
    resolveToken: (account: Account) => string | null | undefined;
    resolveNames: (params: { token: string; entries: string[] }) => Promise<Name[]>;
  }) =>
  async ({ cfg, accountId, entries }: Where & { entries: string[] }): Promise<Name[]> => {
    const token = params.resolveToken(params.resolveAccount({ cfg, accountId }))?.trim();
    return token ? params.resolveNames({ token, entries }) : [];
  };
