/** Readers that only the retired `text-runtime` offers. */
import {
  normalizeSingleOrTrimmedStringList,
  normalizeStringEntries,
  normalizeStringEntriesLower,
  normalizeTrimmedStringList,
  sortUniqueStrings,
  uniqueStrings,
} from "./lists.js";
import { asRecord } from "./records.js";
import { normalizeOptionalString } from "./strings.js";

export const normalizeArrayBackedTrimmedStringList = (value: unknown): string[] | undefined =>
  Array.isArray(value) ? normalizeTrimmedStringList(value) : undefined;

export const normalizeCsvOrLooseStringList = (value: unknown): string[] =>
  normalizeStringEntries(typeof value === "string" ? value.split(",") : Array.isArray(value) ? value : []);

export const normalizeSortedUniqueStringEntries = (values?: Iterable<unknown>): string[] =>
  sortUniqueStrings(normalizeStringEntries([...(values ?? [])]));

export const normalizeUniqueStringEntriesLower = (values?: Iterable<unknown>): string[] =>
  uniqueStrings(normalizeStringEntriesLower([...(values ?? [])]));

export const normalizeUniqueSingleOrTrimmedStringList = (value: unknown): string[] =>
  uniqueStrings(normalizeSingleOrTrimmedStringList(value));

export const normalizeOptionalThreadValue = (value: unknown): string | number | undefined =>
  Number.isFinite(value) ? Math.trunc(Number(value)) : normalizeOptionalString(value);

export const resolvePrimaryStringValue = (value: unknown): string | undefined =>
  normalizeOptionalString(value) ?? normalizeOptionalString(asRecord(value).primary);
