/** Turning the names in an allow-list into the platform's ids. */

import type { Awaitable } from "../../../../domain/contract/values.js";
import { normalizeStringEntries, normalizeUniqueStringEntries, summarizeStringEntries } from "../coerce/lists.js";
import { asRecord } from "../coerce/records.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { normalizeAllowFromList } from "./sources.js";
import type { Entries } from "./types.js";

export interface AllowlistUserResolutionLike {
  input: string;
  resolved: boolean;
  id?: string;
}

export interface BasicAllowlistResolutionEntry extends AllowlistUserResolutionLike {
  name?: string;
  note?: string;
}

type Resolutions = {
  resolvedMap: ReadonlyMap<string, AllowlistUserResolutionLike>;
  entryKey?: (entry: string) => string;
};

/** The first spelling of each entry is kept. */
const distinct = (entries: Entries, keyOf = (entry: string) => entry.toLowerCase()): string[] => {
  const firsts = new Map<string, string>();
  for (const entry of normalizeStringEntries(entries)) if (!firsts.has(keyOf(entry))) firsts.set(keyOf(entry), entry);
  return [...firsts.values()];
};

const idOf = (found?: AllowlistUserResolutionLike): string | undefined => (found?.resolved && found.id) || undefined;

export const mergeAllowlist = ({ existing = [], additions }: { existing?: Entries; additions: string[] }): string[] =>
  distinct([...existing, ...additions]);

export const buildAllowlistResolutionSummary = <T extends AllowlistUserResolutionLike>(
  users: T[],
  options: { formatResolved?: (entry: T) => string | null; formatUnresolved?: (entry: T) => string } = {},
) => {
  const { formatResolved = ({ input, id }) => `${input}→${id}`, formatUnresolved = ({ input }) => input } = options;
  return {
    resolvedMap: new Map(users.map((user) => [user.input, user])),
    mapping: users.filter(idOf).flatMap((user) => formatResolved(user) ?? []),
    unresolved: users.filter((user) => !idOf(user)).map((user) => formatUnresolved(user)),
    additions: users.flatMap((user) => idOf(user) ?? []),
  };
};

export const canonicalizeAllowlistWithResolvedIds = (params: Resolutions & { existing?: Entries }): string[] =>
  distinct(
    normalizeStringEntries(params.existing).map((entry) =>
      entry === "*" ? entry : (idOf(params.resolvedMap.get(entry)) ?? entry),
    ),
    params.entryKey,
  );

export const patchAllowlistUsersInConfigEntries = <T extends Record<string, unknown>>(
  params: Resolutions & { entries: T; strategy?: "merge" | "canonicalize" },
): T => {
  const patch = (entry: unknown) => {
    const { users: existing } = asRecord(entry);
    if (!Array.isArray(existing) || existing.length === 0) return entry;
    const additions = normalizeStringEntries(existing).flatMap((user) => idOf(params.resolvedMap.get(user)) ?? []);
    const users =
      params.strategy === "canonicalize"
        ? canonicalizeAllowlistWithResolvedIds({ ...params, existing })
        : mergeAllowlist({ existing, additions });
    return { ...asRecord(entry), users };
  };
  return Object.fromEntries(Object.entries(params.entries).map(([key, entry]) => [key, patch(entry)])) as T;
};

export const addAllowlistUserEntriesFromConfigEntry = (target: Set<string>, entry: unknown): void => {
  for (const user of normalizeAllowFromList(asRecord(entry).users as Entries)) if (user !== "*") target.add(user);
};

export const summarizeMapping = (
  label: string,
  mapping: string[],
  unresolved: string[],
  runtime: { log?: (message: string) => void },
): void => {
  for (const [outcome, entries] of Object.entries({ resolved: mapping, unresolved })) {
    if (entries.length > 0) runtime.log?.(`${label} ${outcome}: ${summarizeStringEntries({ entries })}`);
  }
};

export const mapBasicAllowlistResolutionEntries = (entries: BasicAllowlistResolutionEntry[]) =>
  entries.map(
    ({ input, resolved, id, name, note }): BasicAllowlistResolutionEntry => ({ input, resolved, id, name, note }),
  );

/** One at a time, since a look-up is usually a call to the platform. */
export const mapAllowlistResolutionInputs = async <T>(params: {
  inputs: string[];
  mapInput: (input: string) => Awaitable<T>;
}): Promise<T[]> => {
  const results: T[] = [];
  for (const input of params.inputs) results.push(await params.mapInput(input));
  return results;
};

/** What someone typed at a prompt. The first bad entry refuses them all. */
export const parseAllowFromEntries = (
  raw: string,
  parseEntry: (entry: string) => { value: string } | { error: string },
): { entries: string[]; error?: string } => {
  const values: string[] = [];
  for (const entry of normalizeStringEntries(raw.split(/[\n,;]/))) {
    const parsed = entry === "*" ? { value: entry } : parseEntry(entry);
    if ("error" in parsed) return { entries: [], error: parsed.error };
    values.push(parsed.value);
  }
  return { entries: normalizeUniqueStringEntries(values) };
};

export const resolveBasicAllowFromEntries = async (params: {
  token?: string | null;
  entries: string[];
  resolveEntries: (params: {
    token: string;
    entries: string[];
  }) => Promise<Array<{ input: string; resolved: boolean; id?: string | null }>>;
}) => {
  const { entries } = params;
  const token = normalizeOptionalString(params.token);
  if (!token) return entries.map((input) => ({ input, resolved: false, id: null }));
  const found = await params.resolveEntries({ token, entries });
  return found.map(({ input, resolved, id = null }) => ({ input, resolved, id }));
};
