import { createHash } from "node:crypto";

export const sha256HexPrefix = (value: string, length = 12): string =>
  createHash("sha256").update(value).digest("hex").slice(0, Math.max(1, length));

/** Lets log lines about one person be matched without naming them. It is no protection for a secret. */
export const redactIdentifier = (value: string | undefined, options?: { len?: number }): string =>
  value?.trim() ? `sha256:${sha256HexPrefix(value.trim(), options?.len)}` : "-";
