/** An allow-list, held against one sender. What leaves this file names entries by opaque ids, never by value. */

import { uniqueStrings } from "../../coerce/lists.js";
import {
  askPlatform,
  type GroupOutcome,
  type GroupReport,
  groupNamed,
  groupNamesIn,
  membersOf,
  parseAccessGroupAllowFromEntry,
  reportOn,
} from "../access-groups.js";
import { normalizeAllowFromList } from "../sources.js";
import type { Entries } from "../types.js";
import {
  type Entry,
  entriesOf,
  type IdentifierAuthentication,
  type ListContext,
  meetsIdentifierAuthentication,
  type Subject,
  strengthOf,
  weakerOf,
} from "./identity.js";
import type { AccessGroupMembershipFact, ResolveChannelMessageIngressParams } from "./input.js";
import type { RedactedIngressMatch } from "./routes.js";

/** An entry that names the sender, with the weaker of its own strength and that of the identifier that it names. */
interface Hit {
  readonly id: string;

  readonly strength: IdentifierAuthentication;
}

export interface List {
  readonly size: number;
  readonly hasWildcard: boolean;
  readonly entries: ReadonlyArray<Entry>;
  readonly hits: ReadonlyArray<Hit>;
  readonly groups: GroupReport;
}

type Params = ResolveChannelMessageIngressParams;

const hitsOf = ({ identity }: Params, subject: Subject, entry: Entry, context: ListContext): Hit[] => {
  const hit = (claim: IdentifierAuthentication): Hit => ({
    id: entry.opaqueEntryId,

    strength: weakerOf(strengthOf(entry), claim),
  });
  const verdict = identity.matchEntry?.({ subject, entry, context });
  if (verdict === false) return [];
  const named = subject.identifiers.filter(
    ({ opaqueId, kind, value }) =>
      kind === entry.kind && (entry.wildcard || (opaqueId === entry.identityFieldKey && value === entry.value)),
  );
  if (named.length > 0) return named.map((identifier) => hit(strengthOf(identifier)));
  return entry.wildcard || verdict ? [hit("asserted")] : [];
};

/** Asks the platform once about each group that the config does not list the members of. */
export const membershipsOf = async (params: Params, lists: ReadonlyArray<Entries | null | undefined>) => {
  const { channelId, accountId, subject, resolveAccessGroupMembership: resolve } = params;
  const facts: AccessGroupMembershipFact[] = [];
  for (const name of uniqueStrings(lists.flatMap(groupNamesIn))) {
    const group = groupNamed(params.accessGroups, name);
    if (!resolve || !group || membersOf(group, channelId)) continue;
    const kind = await askPlatform(() => resolve({ name, group, channelId, accountId, subject }));
    facts.push({ kind, groupName: name, matchedEntryIds: [`access-group:${name}`] });
  }
  return [...facts, ...(params.accessGroupMembership ?? [])];
};

const vouchedFor = ({ matchedEntryIds: ids = [] }: AccessGroupMembershipFact): Pick<List, "entries" | "hits"> => ({
  entries: ids.map((id) => ({
    opaqueEntryId: id,
    kind: "plugin:access-group-membership",
    authentication: "asserted",
    value: id,
  })),
  hits: ids.map((id) => ({ id, strength: "asserted" })),
});

export const listReader = (params: Params, subject: Subject, facts: ReadonlyArray<AccessGroupMembershipFact>) => {
  const read = (lines: ReadonlyArray<string>, context: ListContext) => {
    const entries = lines.flatMap((line, index) => entriesOf(params.identity, line, index));
    return { entries, hits: entries.flatMap((entry) => hitsOf(params, subject, entry, context)) };
  };
  const readGroup = (name: string, context: ListContext): Partial<List> & { outcome: GroupOutcome } => {
    const fact = facts.findLast(({ groupName }) => groupName === name);
    if (fact) return { outcome: fact.kind, ...(fact.kind === "matched" && vouchedFor(fact)) };
    const group = groupNamed(params.accessGroups, name);
    const members = group && membersOf(group, params.channelId);
    if (!members) return { outcome: group ? "unsupported" : "missing" };
    const found = read(members, context);
    return { ...found, outcome: found.hits.length > 0 ? "matched" : "not-matched" };
  };
  return (list: Entries | null | undefined, context: ListContext): List => {
    const lines = normalizeAllowFromList(list);
    const groups = groupNamesIn(lines).map((name) => ({ name, ...readGroup(name, context) }));
    const parts = [
      read(
        lines.filter((line) => !parseAccessGroupAllowFromEntry(line)),
        context,
      ),
      ...groups,
    ];
    return {
      size: lines.length,
      hasWildcard: lines.includes("*"),
      entries: parts.flatMap(({ entries = [] }) => entries),
      hits: parts.flatMap(({ hits = [] }) => hits),
      groups: reportOn(groups.map(({ name, outcome }) => [name, outcome])),
    };
  };
};

export const joined = (one: List, other: List): List => {
  const both = (key: keyof GroupReport) => uniqueStrings([...one.groups[key], ...other.groups[key]]);
  return {
    size: one.size + other.size,
    hasWildcard: one.hasWildcard || other.hasWildcard,
    entries: [...one.entries, ...other.entries],
    hits: [...one.hits, ...other.hits],
    groups: {
      referenced: both("referenced"),
      matched: both("matched"),
      missing: both("missing"),
      unsupported: both("unsupported"),
      failed: both("failed"),
    },
  };
};

export const matchOf = (hits: ReadonlyArray<Hit>): RedactedIngressMatch => ({
  matched: hits.length > 0,
  matchedEntryIds: uniqueStrings(hits.map(({ id }) => id)),
});

/** The list without the hits that are weaker than `minimum`. */
export const judge = (list: List, minimum: IdentifierAuthentication) => {
  const hits = list.hits.filter(({ strength }) => meetsIdentifierAuthentication(strength, minimum));
  const match = matchOf(hits);
  return {
    ...list,
    hits,
    match,
    weakEntries: list.entries.filter((entry) => !meetsIdentifierAuthentication(strengthOf(entry), minimum)).length,
    identifierAuthentication: {
      evaluated: list.hits.length > 0,
      affectedMatch: match.matchedEntryIds.length < matchOf(list.hits).matchedEntryIds.length,
    },
  };
};

export type Judged = ReturnType<typeof judge>;

export const redacted = ({ size, hasWildcard, entries, hits, groups }: List) => ({
  rawEntryCount: size,
  normalizedEntries: entries.map(({ value, identityFieldKey, ...entry }) => entry),
  invalidEntries: [],
  disabledEntries: [],
  matchedEntryIds: matchOf(hits).matchedEntryIds,
  hasConfiguredEntries: size > 0,
  hasMatchableEntries: entries.length > 0,
  hasWildcard,
  accessGroups: groups,
  match: matchOf(hits),
});
