import { isRecord } from "../../../../domain/data.js";
import { readStringValue } from "./strings.js";

type Fields = Record<string, unknown>;

export { isRecord };

export const asOptionalRecord = (value: unknown): Fields | undefined => (isRecord(value) ? value : undefined);

export const asNullableRecord = (value: unknown): Fields | null => asOptionalRecord(value) ?? null;

export const asNonArrayRecord = (value: unknown): Fields => asOptionalRecord(value) ?? {};

/** Unlike those above, this and the next two let an array through. */
export const asOptionalObjectRecord = (value: unknown): Fields | undefined =>
  typeof value === "object" && value !== null ? (value as Fields) : undefined;

export const asNullableObjectRecord = (value: unknown): Fields | null => asOptionalObjectRecord(value) ?? null;

export const asRecord = (value: unknown): Fields => asOptionalObjectRecord(value) ?? {};

export const readStringField = (record: Fields | null | undefined, key: string): string | undefined =>
  readStringValue(record?.[key]);

/** The members that are strings, if there are any. */
export const filterStringRecord = (value: unknown): Record<string, string> | undefined => {
  const entries = Object.entries(asNonArrayRecord(value)).filter(
    (entry): entry is [string, string] => typeof entry[1] === "string",
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
};
