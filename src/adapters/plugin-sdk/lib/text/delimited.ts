import { normalizeOptionalTrimmedStringList } from "../coerce/lists.js";

/** A list as a user types it, with commas, semicolons or line breaks. */
export const parseOptionalDelimitedEntries = (value?: string): string[] | undefined =>
  normalizeOptionalTrimmedStringList(value?.split(/[\n,;]/));
