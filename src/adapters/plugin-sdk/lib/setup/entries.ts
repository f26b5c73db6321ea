/** Lists of senders and rooms, as a user types them. */
import { normalizeAccountId } from "../../account-id.js";
import { normalizeStringEntries, normalizeUniqueStringEntries } from "../coerce/lists.js";

export type Entries = ReadonlyArray<string | number>;

export type ParsedEntries = { entries: string[]; error?: string };

type ParseEntry = (entry: string) => { value: string } | { error: string };

export const splitSetupEntries = (raw: string): string[] => normalizeStringEntries(raw.split(/[\n,;]/));

export const addWildcardAllowFrom = (allowFrom?: Entries | null): string[] => {
  const entries = normalizeStringEntries(allowFrom ?? []);
  return entries.includes("*") ? entries : [...entries, "*"];
};

export const mergeAllowFromEntries = (current: Entries | null | undefined, additions: Entries): string[] =>
  normalizeUniqueStringEntries([...(current ?? []), ...additions]);

/** The wildcard stays as it is. */
export const normalizeAllowFromEntries = (
  entries: Entries,
  normalizeEntry: (value: string) => string | null | undefined = (value) => value,
): string[] =>
  normalizeUniqueStringEntries(
    normalizeStringEntries(entries).map((entry) => (entry === "*" ? entry : (normalizeEntry(entry) ?? ""))),
  );

/** One bad entry refuses them all. */
export const parseSetupEntriesWithParser = (raw: string, parseEntry: ParseEntry): ParsedEntries => {
  const values: string[] = [];
  for (const entry of splitSetupEntries(raw)) {
    const parsed = parseEntry(entry);
    if ("error" in parsed) return { entries: [], error: parsed.error };
    values.push(parsed.value);
  }
  return { entries: normalizeAllowFromEntries(values) };
};

export const parseSetupEntriesAllowingWildcard = (raw: string, parseEntry: ParseEntry): ParsedEntries =>
  parseSetupEntriesWithParser(raw, (entry) => (entry === "*" ? { value: entry } : parseEntry(entry)));

export const parseMentionOrPrefixedId = (params: {
  value: string;
  /** Its first group is the id. */
  mentionPattern: RegExp;
  prefixPattern?: RegExp;
  idPattern: RegExp;
  normalizeId?: (id: string) => string;
}): string | null => {
  const value = params.value.trim();
  if (!value) return null;
  const bare = params.prefixPattern ? value.replace(params.prefixPattern, "") : value;
  const id = value.match(params.mentionPattern)?.[1] || (params.idPattern.test(bare) ? bare : null);
  return id === null ? null : (params.normalizeId?.(id) ?? id);
};

export const resolveSetupAccountId = (params: { accountId?: string; defaultAccountId: string }): string =>
  params.accountId?.trim() ? normalizeAccountId(params.accountId) : params.defaultAccountId;

export const resolveEntriesWithOptionalToken = async <Result>(params: {
  token?: string | null;
  entries: string[];
  buildWithoutToken: (input: string) => Result;
  resolveEntries: (params: { token: string; entries: string[] }) => Promise<Result[]>;
}): Promise<Result[]> => {
  const token = params.token?.trim();
  const { entries } = params;
  return token ? params.resolveEntries({ token, entries }) : entries.map((entry) => params.buildWithoutToken(entry));
};

export const resolveParsedAllowFromEntries = (params: { entries: string[]; parseId: (raw: string) => string | null }) =>
  params.entries.map((input) => {
    const id = params.parseId(input);
    return { input, resolved: Boolean(id), id };
  });
