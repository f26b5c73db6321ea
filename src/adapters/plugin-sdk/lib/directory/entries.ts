/** A channel's directory of people and groups, as far as its config names them. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeStringEntries, uniqueStrings } from "../coerce/lists.js";
import { normalizeLowercaseStringOrEmpty, normalizeOptionalString } from "../coerce/strings.js";

export type ChannelDirectoryEntryKind = "user" | "group" | "channel";

export interface ChannelDirectoryEntry {
  kind: ChannelDirectoryEntryKind;
  id: string;
  name?: string;
  handle?: string;
  avatarUrl?: string;
  rank?: number;
  raw?: unknown;
}

interface Search {
  query?: string | null | undefined;
  limit?: number | null | undefined;
}

export interface DirectoryConfigParams extends Search {
  cfg: OpenClawConfig;
  accountId?: string | null | undefined;
}

type Kind = "user" | "group";
type Keyed = Record<string, unknown> | undefined;
type List = readonly unknown[] | undefined;

/** An entry for which it gives nothing is left out. */
type NormalizeId = (entry: string) => string | null | undefined;

type ReadAccount<Account> = (cfg: OpenClawConfig, accountId?: string | null) => Account;

interface Sources<Account> {
  kind: Kind;
  resolveSources: (account: Account) => Iterable<unknown>[];
  normalizeId: NormalizeId;
}

type Resolved<Account> = Sources<Account> & { resolveAccount: ReadAccount<Account> };
type Inspected<Account> = Sources<Account> & { inspectAccount: ReadAccount<Account | null | undefined> };

export const applyDirectoryQueryAndLimit = (ids: string[], { query, limit }: Search): string[] => {
  const sought = normalizeLowercaseStringOrEmpty(query);
  const found = ids.filter((id) => id.toLowerCase().includes(sought));
  return limit && limit > 0 ? found.slice(0, limit) : found;
};

export const toDirectoryEntries = (kind: Kind, ids: string[]): ChannelDirectoryEntry[] =>
  ids.map((id) => ({ kind, id }));

const idsIn = (entries: List = [], normalizeId: NormalizeId = String): string[] =>
  normalizeStringEntries(entries)
    .filter((entry) => entry !== "*")
    .flatMap((entry) => normalizeOptionalString(normalizeId(entry)) ?? []);

const keysIn = (map: Keyed, normalizeId: NormalizeId | undefined): string[] =>
  idsIn(Object.keys(map ?? {}), normalizeId);

const search = (kind: Kind, params: Search, ...ids: string[][]): ChannelDirectoryEntry[] =>
  toDirectoryEntries(kind, applyDirectoryQueryAndLimit(uniqueStrings(ids.flat()), params));

/** Each id once. The wildcard, and whatever is not text, is nobody. */
export const collectNormalizedDirectoryIds = (params: {
  sources: Iterable<unknown>[];
  normalizeId: NormalizeId;
}): string[] => {
  const entries = params.sources.flatMap((source) => [...source]).filter((entry) => typeof entry === "string");
  return uniqueStrings(idsIn(entries, params.normalizeId));
};

export const listDirectoryEntriesFromSources = (
  params: Search & { kind: Kind; sources: Iterable<unknown>[]; normalizeId: NormalizeId },
): ChannelDirectoryEntry[] => search(params.kind, params, collectNormalizedDirectoryIds(params));

export const listInspectedDirectoryEntriesFromSources = <Account>(
  params: DirectoryConfigParams & Inspected<Account>,
): ChannelDirectoryEntry[] => {
  const account = params.inspectAccount(params.cfg, params.accountId);
  return account ? listDirectoryEntriesFromSources({ ...params, sources: params.resolveSources(account) }) : [];
};

export const listResolvedDirectoryEntriesFromSources = <Account>(
  params: DirectoryConfigParams & Resolved<Account>,
): ChannelDirectoryEntry[] =>
  listInspectedDirectoryEntriesFromSources({ ...params, inspectAccount: params.resolveAccount });

export const createInspectedDirectoryEntriesLister =
  <Account>(params: Inspected<Account>) =>
  async (asked: DirectoryConfigParams): Promise<ChannelDirectoryEntry[]> =>
    listInspectedDirectoryEntriesFromSources({ ...asked, ...params });

export const createResolvedDirectoryEntriesLister =
  <Account>(params: Resolved<Account>) =>
  async (asked: DirectoryConfigParams): Promise<ChannelDirectoryEntry[]> =>
    listResolvedDirectoryEntriesFromSources({ ...asked, ...params });

type OneSource = Search & { normalizeId?: NormalizeId };
type TwoSources = Search & { allowFrom?: List; normalizeAllowFromId?: NormalizeId; normalizeMapKeyId?: NormalizeId };

export const listDirectoryUserEntriesFromAllowFrom = (
  params: OneSource & { allowFrom?: List },
): ChannelDirectoryEntry[] => search("user", params, idsIn(params.allowFrom, params.normalizeId));

export const listDirectoryGroupEntriesFromMapKeys = (params: OneSource & { groups?: Keyed }): ChannelDirectoryEntry[] =>
  search("group", params, keysIn(params.groups, params.normalizeId));

export const listDirectoryUserEntriesFromAllowFromAndMapKeys = (
  params: TwoSources & { map?: Keyed },
): ChannelDirectoryEntry[] =>
  search(
    "user",
    params,
    idsIn(params.allowFrom, params.normalizeAllowFromId),
    keysIn(params.map, params.normalizeMapKeyId),
  );

export const listDirectoryGroupEntriesFromMapKeysAndAllowFrom = (
  params: TwoSources & { groups?: Keyed },
): ChannelDirectoryEntry[] =>
  search(
    "group",
    params,
    keysIn(params.groups, params.normalizeMapKeyId),
    idsIn(params.allowFrom, params.normalizeAllowFromId),
  );

type OfAccount<Account> = DirectoryConfigParams & OneSource & { resolveAccount: ReadAccount<Account> };

export const listResolvedDirectoryUserEntriesFromAllowFrom = <Account>(
  params: OfAccount<Account> & { resolveAllowFrom: (account: Account) => List },
): ChannelDirectoryEntry[] =>
  listDirectoryUserEntriesFromAllowFrom({
    ...params,
    allowFrom: params.resolveAllowFrom(params.resolveAccount(params.cfg, params.accountId)),
  });

export const listResolvedDirectoryGroupEntriesFromMapKeys = <Account>(
  params: OfAccount<Account> & { resolveGroups: (account: Account) => Keyed },
): ChannelDirectoryEntry[] =>
  listDirectoryGroupEntriesFromMapKeys({
    ...params,
    groups: params.resolveGroups(params.resolveAccount(params.cfg, params.accountId)),
  });

/** Looks up what a user has typed for an allow-list. An id stands whether or not the directory has it. */
export const resolveDirectoryAllowlistEntries = <Parsed extends { id?: string }, Known, Result>(params: {
  entries: readonly string[];
  lookup: readonly Known[];
  parseInput: (input: string) => Parsed;
  findById: (lookup: readonly Known[], id: string) => Known | undefined;
  buildIdResolved: (params: { input: string; parsed: Parsed; match?: Known | undefined }) => Result;
  resolveNonId: (params: { input: string; parsed: Parsed; lookup: readonly Known[] }) => Result | undefined;
  buildUnresolved: (input: string) => Result;
}): Result[] =>
  params.entries.map((input) => {
    const { lookup } = params;
    const parsed = params.parseInput(input);
    return parsed.id
      ? params.buildIdResolved({ input, parsed, match: params.findById(lookup, parsed.id) })
      : (params.resolveNonId({ input, parsed, lookup }) ?? params.buildUnresolved(input));
  });
