import { isText } from "../../../../domain/data.js";

export { isText as hasNonEmptyString };

export const readStringValue = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

export const readNonBlankString = (value: unknown): string | undefined => (isText(value) ? value : undefined);

export const readNonEmptyStringPreservingWhitespace = (value: unknown): string | undefined =>
  readStringValue(value) || undefined;

/** Trimmed. A blank string, and any other type, is absent. */
export const normalizeOptionalString = (value: unknown): string | undefined => readNonBlankString(value)?.trim();

export const normalizeNullableString = (value: unknown): string | null => normalizeOptionalString(value) ?? null;

export const normalizeOptionalLowercaseString = (value: unknown): string | undefined =>
  normalizeOptionalString(value)?.toLowerCase();

export { lowered as normalizeLowercaseStringOrEmpty } from "../../../../domain/data.js";

/** A string that is too long is absent, not cut. */
export const normalizeBoundedOptionalString = (value: unknown, maxLength: number): string | undefined => {
  const text = normalizeOptionalString(value);
  return text !== undefined && text.length <= maxLength ? text : undefined;
};

export const normalizeStringifiedOptionalString = (value: unknown): string | undefined =>
  normalizeOptionalString(["number", "boolean", "bigint"].includes(typeof value) ? String(value) : value);

/** A numeric id loses its fraction. */
export const normalizeOptionalStringifiedId = (value: unknown): string | undefined =>
  typeof value === "number" && Number.isFinite(value) ? String(Math.trunc(value)) : normalizeOptionalString(value);

export const lowercasePreservingWhitespace = (value: string): string => value.toLowerCase();

export const localeLowercasePreservingWhitespace = (value: string): string => value.toLocaleLowerCase();

/** At most `maxLength` code units, and never half of a surrogate pair. */
export const truncateUtf16Safe = (text: string, maxLength: number): string => {
  const end = Math.max(0, Math.floor(maxLength));
  return text.slice(0, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end);
};
