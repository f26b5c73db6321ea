/** Collects a channel's secrets. One at the section's root is needed only while an enabled account inherits it. */
import { formatPath, getIn, isRecord, type Path } from "../../../../domain/data.js";
import { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
import { accountsOf, type Section, sectionOf } from "../accounts/section.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { collectSecretInputAssignment, type ResolverContext } from "./assignments.js";
import type { SecretDefaults } from "./secret-input.js";

export interface ChannelAccountEntry {
  accountId: string;
  account: Section;
  enabled: boolean;
}

export interface ChannelAccountSurface {
  hasExplicitAccounts: boolean;
  channelEnabled: boolean;
  accounts: ChannelAccountEntry[];
}

export type ChannelAccountPredicate = (entry: ChannelAccountEntry) => boolean;

interface Field {
  channelKey: string;
  field: string;
  channel: Section;
  surface: ChannelAccountSurface;
  defaults: SecretDefaults | undefined;
  context: ResolverContext;
  topInactiveReason: string;
  accountInactiveReason: string | ((entry: ChannelAccountEntry) => string);
}

export const hasOwn = (record: Section, key: string): boolean => Object.hasOwn(record, key);

/** On, unless it says `enabled: false`. */
export const isEnabledFlag = (value: unknown): boolean => getIn(value, ["enabled"]) !== false;

export const normalizeSecretStringValue = (value: unknown): string => normalizeOptionalString(value) ?? "";

/** A section that lists no accounts is its own default account. */
export const resolveChannelAccountSurface = (channel: Section): ChannelAccountSurface => {
  const channelEnabled = isEnabledFlag(channel);
  const listed = Object.entries(accountsOf(channel) ?? {});
  const hasExplicitAccounts = listed.length > 0;
  const accounts = (hasExplicitAccounts ? listed : [[DEFAULT_ACCOUNT_ID, channel] as const])
    .filter(([, account]) => isRecord(account))
    .map(([accountId, account]) => ({ accountId, account, enabled: channelEnabled && isEnabledFlag(account) }));
  return { hasExplicitAccounts, channelEnabled, accounts };
};

export const getChannelSurface = (
  config: { channels?: Section },
  channelKey: string,
): { channel: Section; surface: ChannelAccountSurface } | null => {
  const channel = sectionOf(config, channelKey);
  return channel ? { channel, surface: resolveChannelAccountSurface(channel) } : null;
};

const inherits =
  (key: string): ChannelAccountPredicate =>
  ({ account, enabled }) =>
    enabled && !Object.hasOwn(account, key);

const heirsOf = (surface: ChannelAccountSurface, withoutAccounts: boolean, isHeir: ChannelAccountPredicate): string[] =>
  (surface.hasExplicitAccounts ? surface.accounts.filter(isHeir) : withoutAccounts ? surface.accounts : []).map(
    ({ accountId }) => accountId,
  );

export const isBaseFieldActiveForChannelSurface = (surface: ChannelAccountSurface, rootKey: string): boolean =>
  surface.channelEnabled && heirsOf(surface, true, inherits(rootKey)).length > 0;

/** The field at `under` in the section: once for each account that needs it, or a warning if none does. */
export const collectAt = (params: Field, under: Path, owners: readonly string[], inactiveReason: string): void => {
  const { channelKey, field, defaults, context } = params;
  const holder = getIn(params.channel, under);
  if (!isRecord(holder)) return;
  const secret = {
    value: getIn(holder, [field]),
    path: formatPath(["channels", channelKey, ...under, field]),
    expected: "string" as const,
    defaults,
    context,
    apply: (value: unknown) => {
      holder[field] = value;
    },
  };
  if (owners.length === 0) collectSecretInputAssignment({ ...secret, active: false, inactiveReason });
  for (const id of owners) {
    const ownerId = `${channelKey}:${normalizeAccountId(id)}`;
    const owner = { ownerKind: "account", ownerId, requiredForGateway: false, disposition: "isolate" as const };
    collectSecretInputAssignment({ ...secret, owner });
  }
};

const collectInAccounts = (params: Field, nested: Path, isActive: ChannelAccountPredicate): void => {
  const { surface, accountInactiveReason: reason } = params;
  for (const entry of surface.hasExplicitAccounts ? surface.accounts : []) {
    const under = ["accounts", entry.accountId, ...nested];
    if (getIn(params.channel, [...under, params.field]) === undefined) continue;
    collectAt(
      params,
      under,
      isActive(entry) ? [entry.accountId] : [],
      typeof reason === "string" ? reason : reason(entry),
    );
  }
};

export const collectConditionalChannelFieldAssignments = (
  params: Field & {
    topLevelActiveWithoutAccounts: boolean;
    topLevelInheritedAccountActive: ChannelAccountPredicate;
    accountActive: ChannelAccountPredicate;
  },
): void => {
  const { surface } = params;
  const heirs = heirsOf(
    surface,
    surface.channelEnabled && params.topLevelActiveWithoutAccounts,
    params.topLevelInheritedAccountActive,
  );
  collectAt(params, [], heirs, params.topInactiveReason);
  collectInAccounts(params, [], params.accountActive);
};

export const collectSimpleChannelFieldAssignments = (params: Field): void =>
  collectConditionalChannelFieldAssignments({
    ...params,
    topLevelActiveWithoutAccounts: true,
    topLevelInheritedAccountActive: inherits(params.field),
    accountActive: ({ enabled }) => enabled,
  });

/** For a field in a block, such as `nickserv.password`. */
export const collectNestedChannelFieldAssignments = (
  params: Field & {
    nestedKey: string;
    topLevelActive: boolean;
    topLevelInheritedAccountActive?: ChannelAccountPredicate;
    accountActive: ChannelAccountPredicate;
  },
): void => {
  const { nestedKey, topLevelActive } = params;
  const isHeir = params.topLevelInheritedAccountActive ?? ((entry) => topLevelActive && inherits(nestedKey)(entry));
  const heirs = heirsOf(params.surface, topLevelActive, isHeir);
  collectAt(params, [nestedKey], heirs, params.topInactiveReason);
  collectInAccounts(params, [nestedKey], params.accountActive);
};
