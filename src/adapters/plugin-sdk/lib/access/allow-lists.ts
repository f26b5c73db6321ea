/** Matching a sender against a list. An empty list names nobody. */

import { normalizeStringEntries, normalizeStringEntriesLower, uniqueStrings } from "../coerce/lists.js";
import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";
import type { Entries } from "./types.js";

export type AllowlistMatchSource =
  | ("wildcard" | "id" | "name" | "tag" | "username" | "slug" | "localpart")
  | ("prefixed-id" | "prefixed-user" | "prefixed-name");

export interface AllowlistMatch<Source extends string = AllowlistMatchSource> {
  allowed: boolean;
  matchKey?: string;
  matchSource?: Source;
}

export interface CompiledAllowlist {
  set: ReadonlySet<string>;
  wildcard: boolean;
}

type Candidates<Source> = { candidates: ReadonlyArray<{ value?: string; source: Source }> };

type Lookup<Source> = Candidates<Source> & { compiledAllowlist: CompiledAllowlist };

export const compileAllowlist = (entries: ReadonlyArray<string>): CompiledAllowlist => ({
  set: new Set(entries.filter(Boolean)),
  wildcard: entries.includes("*"),
});

export const resolveAllowlistCandidates = <Source extends string>(params: Lookup<Source>): AllowlistMatch<Source> => {
  const found = params.candidates.find(({ value }) => value && params.compiledAllowlist.set.has(value));
  return found ? { allowed: true, matchKey: found.value, matchSource: found.source } : { allowed: false };
};

export const resolveCompiledAllowlistMatch = <Source extends string>(params: Lookup<Source>): AllowlistMatch<Source> =>
  params.compiledAllowlist.wildcard
    ? { allowed: true, matchKey: "*", matchSource: "wildcard" as Source }
    : resolveAllowlistCandidates(params);

export const resolveAllowlistMatchByCandidates = <Source extends string>(
  params: Candidates<Source> & { allowList: ReadonlyArray<string> },
) => resolveCompiledAllowlistMatch({ ...params, compiledAllowlist: compileAllowlist(params.allowList) });

/** Anyone can take a name, so it counts only if the caller says so. */
export const resolveAllowlistMatchSimple = (params: {
  allowFrom: Entries;
  senderId: string;
  senderName?: string | null;
  allowNameMatching?: boolean;
}) =>
  resolveAllowlistMatchByCandidates<"wildcard" | "id" | "name">({
    allowList: normalizeStringEntriesLower(params.allowFrom),
    candidates: [
      { source: "id", value: normalizeLowercaseStringOrEmpty(params.senderId) },
      {
        source: "name",
        value: params.allowNameMatching === true ? normalizeLowercaseStringOrEmpty(params.senderName) : "",
      },
    ],
  });

export const formatAllowlistMatchMeta = (match?: { matchKey?: string; matchSource?: string } | null): string =>
  `matchKey=${match?.matchKey ?? "none"} matchSource=${match?.matchSource ?? "none"}`;

export const formatNormalizedAllowFromEntries = (params: {
  allowFrom: Entries;
  normalizeEntry: (entry: string) => string | undefined | null;
}): string[] => normalizeStringEntries(params.allowFrom).flatMap((entry) => params.normalizeEntry(entry) || []);

export const formatAllowFromLowercase = ({
  allowFrom,
  stripPrefixRe,
}: {
  allowFrom: Entries;
  stripPrefixRe?: RegExp;
}) =>
  formatNormalizedAllowFromEntries({
    allowFrom,
    normalizeEntry: (entry) =>
      normalizeLowercaseStringOrEmpty(stripPrefixRe ? entry.replace(stripPrefixRe, "") : entry),
  });

export const isNormalizedSenderAllowed = (params: {
  senderId: string | number;
  allowFrom: Entries;
  stripPrefixRe?: RegExp;
}): boolean =>
  resolveAllowlistMatchSimple({ allowFrom: formatAllowFromLowercase(params), senderId: String(params.senderId) })
    .allowed;

export const isSenderIdAllowed = (
  allow: { entries: string[]; hasWildcard: boolean; hasEntries: boolean },
  senderId: string | undefined,
  allowWhenEmpty: boolean,
): boolean =>
  allow.hasEntries ? allow.hasWildcard || Boolean(senderId && allow.entries.includes(senderId)) : allowWhenEmpty;

export const firstDefined = <T>(...values: Array<T | undefined>): T | undefined =>
  values.find((value) => value !== undefined);

/** Whose direct messages may move the main session's route: the one sender that the list names, if it names one. */
export const resolvePinnedMainDmOwnerFromAllowlist = (params: {
  dmScope?: string | null;
  allowFrom?: Entries | null;
  normalizeEntry: (entry: string) => string | undefined;
}): string | null => {
  const entries = Array.isArray(params.allowFrom) ? params.allowFrom.map(String) : [];
  if ((params.dmScope ?? "main") !== "main" || entries.some((entry) => entry.trim() === "*")) return null;
  const [owner = null, ...others] = uniqueStrings(entries.flatMap((entry) => params.normalizeEntry(entry) || []));
  return others.length === 0 ? owner : null;
};
