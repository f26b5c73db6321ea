import { normalizeLowercaseStringOrEmpty } from "./strings.js";

const slug = (raw: unknown, unwanted: RegExp, edges: RegExp): string =>
  normalizeLowercaseStringOrEmpty(raw).normalize("NFC").replace(unwanted, "-").replace(edges, "");

/** Lower-case letters and digits of any script, and `#@._+`. Each run of anything else becomes one hyphen. */
export const normalizeHyphenSlug = (raw?: string | null): string =>
  slug(raw, /[^\p{L}\p{M}\p{N}#@._+]+/gu, /^[-.]+|(?<![-.])[-.]+$/g);

/** The same for `@name` and `#room`, with no punctuation kept. */
export const normalizeAtHashSlug = (raw?: string | null): string => slug(raw, /[^\p{L}\p{M}\p{N}]+/gu, /^-|-$/g);
