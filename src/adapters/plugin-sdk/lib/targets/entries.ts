/** Finding a room's entry in a map of the config. */

import { getIn } from "../../../../domain/data.js";
import { filterStringEntries, normalizeUniqueStringEntries } from "../coerce/lists.js";
import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";

export type ChannelMatchSource = "direct" | "parent" | "wildcard";

interface MatchMeta {
  matchKey?: string;
  matchSource?: ChannelMatchSource;
}

export interface ChannelEntryMatch<T> extends MatchMeta {
  entry?: T;
  key?: string;
  wildcardEntry?: T;
  wildcardKey?: string;
  parentEntry?: T;
  parentKey?: string;
}

interface Lookup<T> {
  entries?: Record<string, T>;
  keys: string[];
  wildcardKey?: string;
}

export const normalizeChannelSlug = (value: string): string =>
  normalizeLowercaseStringOrEmpty(value)
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");

export const buildChannelKeyCandidates = (...keys: Array<string | undefined | null>): string[] =>
  normalizeUniqueStringEntries(filterStringEntries(keys));

export const resolveChannelEntryMatch = <T>({ entries = {}, keys, wildcardKey }: Lookup<T>): ChannelEntryMatch<T> => {
  const key = keys.find((one) => Object.hasOwn(entries, one));
  return {
    ...(key !== undefined && { entry: entries[key], key }),
    ...(wildcardKey && Object.hasOwn(entries, wildcardKey) && { wildcardEntry: entries[wildcardKey], wildcardKey }),
  };
};

/** The room's own entry, else its parent's, else the wildcard's. An exact key comes before one that normalises alike. */
export const resolveChannelEntryMatchWithFallback = <T>(
  params: Lookup<T> & { parentKeys?: string[]; normalizeKey?: (value: string) => string },
): ChannelEntryMatch<T> => {
  const { entries = {}, normalizeKey } = params;
  const find = (keys: string[] = []): string | undefined => {
    const exact = keys.find((key) => getIn(entries, [key]));
    if (exact !== undefined || !normalizeKey) return exact;
    const wanted = keys.map((key) => normalizeKey(key)).filter(Boolean);
    return Object.keys(entries).find((key) => wanted.includes(normalizeKey(key)));
  };
  const base = resolveChannelEntryMatch(params);
  const by = (key: string, matchSource: ChannelMatchSource) => ({
    ...base,
    entry: entries[key],
    key,
    matchKey: key,
    matchSource,
  });
  const own = find(params.keys);
  if (own !== undefined) return by(own, "direct");
  const parentKey = find(params.parentKeys);
  if (parentKey !== undefined) return { ...by(parentKey, "parent"), parentEntry: entries[parentKey], parentKey };
  return base.wildcardEntry && base.wildcardKey ? by(base.wildcardKey, "wildcard") : base;
};

export const applyChannelMatchMeta = <Result extends MatchMeta>(
  result: Result,
  { matchKey, matchSource }: MatchMeta,
): Result => (matchKey && matchSource ? Object.assign(result, { matchKey, matchSource }) : result);

export const resolveChannelMatchConfig = <T, Result extends MatchMeta>(
  match: ChannelEntryMatch<T>,
  resolveEntry: (entry: T) => Result,
): Result | null => (match.entry ? applyChannelMatchMeta(resolveEntry(match.entry), match) : null);

export const resolveNestedAllowlistDecision = (
  params: Record<`${"outer" | "inner"}${"Configured" | "Matched"}`, boolean>,
): boolean => !params.outerConfigured || (params.outerMatched && (!params.innerConfigured || params.innerMatched));
