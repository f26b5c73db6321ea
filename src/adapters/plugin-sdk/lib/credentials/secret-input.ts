/** A config field that holds a secret, or a reference to one. These read such a field, and never follow a reference. */
import { asSecretRef } from "../../../../domain/config/secret-ref.js";
import type { SecretRef } from "../../../../domain/contract/values.js";
import { isRecord, isText } from "../../../../domain/data.js";
import { normalizeOptionalString, readStringValue } from "../coerce/strings.js";

/** The provider for a reference that names none, by source. */
export type SecretDefaults = Partial<Record<SecretRef["source"], string>>;

interface SecretField {
  value: unknown;
  /** A sibling field that holds a reference. It wins over `value`. */
  refValue?: unknown;
  defaults?: SecretDefaults;
  /** Where the field is in config, for the error. */
  path: string;
}

export type SecretInputStringResolutionMode = "strict" | "inspect";

export type SecretInputStringResolution =
  | { status: "available"; value: string; ref: null }
  | { status: "configured_unavailable"; value: undefined; ref: SecretRef }
  | { status: "missing"; value: undefined; ref: null };

/** A whole reference, with its provider. */
export const isSecretRef = (value: unknown): value is SecretRef =>
  isRecord(value) && isText(value.provider) && isText(asSecretRef(value)?.id);

/** Also takes a reference without a provider, and the short forms `$NAME` and `${NAME}`. */
export const coerceSecretRef = (value: unknown, defaults: SecretDefaults = {}): SecretRef | null => {
  const short = normalizeOptionalString(value)?.match(/^\$(?:([A-Z][A-Z\d_]{0,127})|\{([A-Z][A-Z\d_]{0,127})\})$/);
  const given = short ? { source: "env", id: short[1] ?? short[2] } : value;
  const source = asSecretRef(given)?.source;
  if (!source || !isRecord(given)) return null;
  const ref = { ...given, provider: given.provider ?? defaults[source] ?? "default" };
  return isSecretRef(ref) ? ref : null;
};

export const normalizeSecretInputString = normalizeOptionalString;

export const hasConfiguredSecretInput = (value: unknown, defaults?: SecretDefaults): boolean =>
  isText(value) || coerceSecretRef(value, defaults) !== null;

/** A reference that was never resolved throws, unless the mode is `inspect`. */
export const resolveSecretInputString = (
  field: SecretField & { mode?: SecretInputStringResolutionMode },
): SecretInputStringResolution => {
  const { path, defaults } = field;
  const value = normalizeOptionalString(field.value);
  const ref = coerceSecretRef(field.refValue, defaults) ?? (value ? null : coerceSecretRef(field.value, defaults));
  if (!ref) return value ? { status: "available", value, ref } : { status: "missing", value: undefined, ref };
  if (field.mode === "inspect") return { status: "configured_unavailable", value: undefined, ref };
  const name = `${ref.source}:${ref.provider}:${ref.id}`;
  const message = `${path} still refers to the secret "${name}". Resolve it first, or read it from the host's config.`;
  throw Object.assign(new Error(message), { name: "UnresolvedSecretInputError", path, ref });
};

export const normalizeResolvedSecretInputString = (field: SecretField): string | undefined =>
  resolveSecretInputString({ ...field, mode: "strict" }).value;

/** Cleans a pasted key of what an HTTP header cannot carry: control characters, and all beyond Latin-1. */
export const normalizeSecretInput = (value: unknown): string =>
  (readStringValue(value) ?? "").replace(/[^ -~\xa0-\xff]/g, "").trim();
