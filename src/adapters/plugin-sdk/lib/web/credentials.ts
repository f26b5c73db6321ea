import { asSecretRef } from "../../../../domain/config/secret-ref.js";
import { isText } from "../../../../domain/data.js";
import { requireHost } from "../require-host.js";

/** Drops what pasting adds to a key and a header cannot carry: control characters, and all beyond Latin-1. */
const cleanSecret = (value: unknown): string | undefined =>
  typeof value === "string" ? value.replace(/[^ -~\u00a0-\u00ff]/g, "").trim() || undefined : undefined;

const firstInEnv = (symbol: string, names: readonly string[]): string | undefined => {
  const { env } = requireHost(symbol);
  return names.map((name) => cleanSecret(env[name])).find(isText);
};

/** The first of these variables that is set in the host's environment. */
export const readProviderEnvValue = (envVars: string[]): string | undefined =>
  firstInEnv("readProviderEnvValue", envVars);

/** A reference that the host has not resolved throws, so that the caller does not fall back to another key. */
export const readConfiguredSecretString = (value: unknown, path: string): string | undefined => {
  const ref = asSecretRef(value);
  if (!ref) return cleanSecret(value);
  const message =
    `${path} is a reference to a secret (${ref.source}:${ref.provider}:${ref.id}) that has not been resolved. ` +
    "Check that the secret exists, or give the value as a string.";
  throw Object.assign(new Error(message), { name: "UnresolvedSecretInputError" });
};

/** The configured key, else the first of `envVars`. A reference that leads nowhere gives no key at all. */
export const resolveWebSearchProviderCredential = (params: {
  credentialValue: unknown;
  path: string;
  envVars: string[];
}): string | undefined => {
  const fromEnv = (names: string[]) => firstInEnv("resolveWebSearchProviderCredential", names);
  const ref = asSecretRef(params.credentialValue);
  if (ref) return ref.source === "env" ? fromEnv([ref.id]) : undefined;
  const text = cleanSecret(params.credentialValue);
  const [, braced, variable = braced] = /^\$(?:\{([A-Z][A-Z\d_]*)\}|([A-Z][A-Z\d_]*))$/.exec(text ?? "") ?? [];
  return variable ? fromEnv([variable]) : (text ?? fromEnv(params.envVars));
};
