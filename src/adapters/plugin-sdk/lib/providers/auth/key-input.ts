import { normalizeSecretInput } from "../../credentials/secret-input.js";

export const normalizeOptionalSecretInput = (value: unknown): string | undefined =>
  normalizeSecretInput(value) || undefined;

/** Also takes the key out of a pasted shell line, such as `export ACME_API_KEY="…";`. */
export const normalizeApiKeyInput = (raw: string): string =>
  normalizeSecretInput(
    normalizeSecretInput(raw)
      .replace(/^(?:export\s+)?[A-Za-z_]\w*\s*=\s*(?=.)/, "")
      .replace(/\s*;$/, "")
      .replace(/^(["'`])(.*)\1$/, "$2"),
  );

export const validateApiKeyInput = (value: string): string | undefined =>
  normalizeApiKeyInput(value) ? undefined : "Required";
