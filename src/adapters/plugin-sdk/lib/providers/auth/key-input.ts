import { normalizeSecretInput } from "../../credentials/secret-input.js";

export const normalizeOptionalSecretInput = (value: unknown): string | undefined =>
  normalizeSecretInput(value) || undefined;

/** Also takes the key out of a pasted shell line, such as `export ACME_API_KEY="…";`. A key may end in `=`. */
export const normalizeApiKeyInput = (raw: string): string =>
  normalizeSecretInput(
    normalizeSecretInput(raw)
      .replace(/^(?:export\s+)?[A-Za-z_]\w*\s*=\s*(?=[^=])/, "")
      .replace(/(?<!\s)\s*;$/, "")
      .replace(/^(["'`])(.*)\1$/, "$2"),
  );

export const validateApiKeyInput = (value: string): string | undefined =>
  normalizeApiKeyInput(value) ? undefined : "Required";

/** Enough of a key for its owner to know it by. */
export const formatApiKeyPreview = (
  raw: string,
  { head = 4, tail = 4 }: { head?: number; tail?: number } = {},
): string => {
  const key = raw.trim();
  const [first, last] = key.length > head + tail ? [head, tail] : [2, Math.min(2, key.length - 2)];
  return `${key.slice(0, first)}…${last > 0 ? key.slice(-last) : ""}`;
};
