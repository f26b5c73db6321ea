import { lowered } from "../data.js";

export const DEFAULT_ACCOUNT_ID = "default";

/** An id becomes a key in config, where these would reach a prototype. */
const UNSAFE_KEYS = ["__proto__", "constructor", "prototype"];

/** Up to 64 of `a-z`, `0-9`, `_` and `-`. An id that is already of that form is only lower-cased. */
export const normalizeOptionalAccountId = (value: string | undefined | null): string | undefined => {
  const text = lowered(value);
  const id = /^[a-z0-9][\w-]{0,63}$/.test(text)
    ? text
    : text
        .replace(/[^\w-]+/g, "-")
        .replace(/^-+|(?<!-)-+$/g, "")
        .slice(0, 64);
  return id === "" || UNSAFE_KEYS.includes(id) ? undefined : id;
};

export const normalizeAccountId = (value: string | undefined | null): string =>
  normalizeOptionalAccountId(value) ?? DEFAULT_ACCOUNT_ID;
