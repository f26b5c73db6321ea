/** A config field's secret, following a reference to a variable. Only the host reads secret files and runs resolvers. */
import type { OpenClawConfig, SecretRef } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { canResolveEnvSecretRefInReadOnlyPath, isValidSecretRef } from "./ref-spelling.js";
import { coerceSecretRef } from "./secret-input.js";

interface Field {
  config: OpenClawConfig;
  env: Record<string, string | undefined>;
  value: unknown;
  path: string;
}

interface Resolution {
  value?: string | undefined;
  unresolvedRefReason?: string;
}

const refIn = ({ value, config }: Field): SecretRef | null => coerceSecretRef(value, config.secrets?.defaults);

const follow = (ref: SecretRef, { config, env, path }: Field): Resolution => {
  const fail = (why: string) => ({
    unresolvedRefReason: `${path} refers to the secret "${ref.source}:${ref.provider}:${ref.id}", ${why}.`,
  });
  if (!isValidSecretRef(ref)) return fail("which is not well spelt");
  if (ref.source !== "env") {
    return fail("which the host has not resolved. Mark the field as a secret in the plugin's manifest");
  }
  if (!canResolveEnvSecretRefInReadOnlyPath({ cfg: config, ...ref }))
    return fail("which secrets.providers does not allow");
  const value = normalizeOptionalString(getIn(env, [ref.id]));
  return value ? { value } : fail("which is unset or empty");
};

export const resolveConfiguredSecretInputString = async (field: Field): Promise<Resolution> => {
  const ref = refIn(field);
  return ref ? follow(ref, field) : { value: normalizeOptionalString(field.value) };
};

/** Only an empty field falls back. A reference that leads nowhere must not bring another credential into use. */
export const resolveConfiguredSecretInputWithFallback = async (
  field: Field & { readFallback?: () => string | undefined },
): Promise<Resolution & { source?: "config" | "secretRef" | "fallback"; secretRefConfigured: boolean }> => {
  const secretRefConfigured = refIn(field) !== null;
  const found = await resolveConfiguredSecretInputString(field);
  if (found.value) return { ...found, source: secretRefConfigured ? "secretRef" : "config", secretRefConfigured };
  const fallback = secretRefConfigured ? undefined : normalizeOptionalString(field.readFallback?.());
  return fallback ? { value: fallback, source: "fallback", secretRefConfigured } : { ...found, secretRefConfigured };
};

/** Nothing unless the field is a reference, which must then resolve. */
export const resolveRequiredConfiguredSecretRefInputString = async (field: Field): Promise<string | undefined> => {
  const ref = refIn(field);
  const { value, unresolvedRefReason } = ref ? follow(ref, field) : ({} as Resolution);
  if (unresolvedRefReason) throw Object.assign(new Error(unresolvedRefReason), { code: "secret_unresolved" });
  return value;
};
