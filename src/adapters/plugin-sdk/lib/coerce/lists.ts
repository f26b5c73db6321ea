import { asFiniteNumber } from "./numbers.js";
import { normalizeOptionalString, normalizeStringifiedOptionalString } from "./strings.js";

/** In the order first seen. */
export const uniqueValues = <T>(values: Iterable<T>): T[] => [...new Set(values)];

export const uniqueStrings: (values: Iterable<string>) => string[] = uniqueValues;

export const sortUniqueStrings = (values: Iterable<string>): string[] => uniqueValues(values).sort();

export const filterStringEntries = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((entry) => typeof entry === "string") : [];

/** Every entry as a trimmed string, without the blank ones. */
export const normalizeStringEntries = (list?: ReadonlyArray<unknown>): string[] =>
  (list ?? []).flatMap((entry) => normalizeOptionalString(String(entry)) ?? []);

export const normalizeStringEntriesLower = (list?: ReadonlyArray<unknown>): string[] =>
  normalizeStringEntries(list).map((entry) => entry.toLowerCase());

export const normalizeUniqueStringEntries = (values?: Iterable<unknown>): string[] =>
  uniqueValues(normalizeStringEntries([...(values ?? [])]));

/** Keeps strings, numbers and booleans only. */
export const normalizeStringifiedEntries = (values?: ReadonlyArray<unknown>): string[] =>
  (values ?? []).flatMap((entry) => normalizeStringifiedOptionalString(entry) ?? []);

/** Keeps strings only. What is not an array is an empty list. */
export const normalizeTrimmedStringList = (value: unknown): string[] =>
  normalizeStringEntries(filterStringEntries(value));

export const normalizeOptionalTrimmedStringList = (value: unknown): string[] | undefined => {
  const list = normalizeTrimmedStringList(value);
  return list.length > 0 ? list : undefined;
};

export const normalizeSingleOrTrimmedStringList = (value: unknown): string[] =>
  normalizeTrimmedStringList(Array.isArray(value) ? value : [value]);

export const normalizeUniqueTrimmedStringList = (value: unknown): string[] =>
  uniqueValues(normalizeTrimmedStringList(value));

export const normalizeSortedUniqueTrimmedStringList = (value: unknown): string[] =>
  sortUniqueStrings(normalizeTrimmedStringList(value));

/** `a, b, c (+2)`, for a log line. It shows six entries unless told. */
export const summarizeStringEntries = (params: {
  entries?: ReadonlyArray<string> | null;
  limit?: number;
  emptyText?: string;
}): string => {
  if (!params.entries?.length) return params.emptyText ?? "";
  const shown = params.entries.slice(0, Math.max(1, asFiniteNumber(params.limit) ?? 6));
  const hidden = params.entries.length - shown.length;
  return shown.join(", ") + (hidden > 0 ? ` (+${hidden})` : "");
};
