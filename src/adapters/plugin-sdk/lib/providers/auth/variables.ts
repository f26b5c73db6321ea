/** Keys in the environment, by the names that manifests give. Outside a host, only the built-in names are known. */
import {
  authIdOf,
  declaredVariables,
  isPlaceholder,
  namesIn,
  pointsElsewhere,
  variablePrefix,
  variablesOf,
} from "../../../../../domain/auth/names.js";
import type { AuthNames } from "../../../../../domain/contract/model-auth.js";
import { isText } from "../../../../../domain/data.js";
import { normalizeUniqueStringEntries } from "../../coerce/lists.js";
import type { Env } from "../../files/home.js";
import { findHost } from "../../host.js";
import { normalizeOptionalSecretInput } from "./key-input.js";

export const CUSTOM_LOCAL_AUTH_MARKER = "custom-local";
export const MINIMAX_OAUTH_MARKER = "minimax-oauth";
export const NON_ENV_SECRETREF_MARKER = "secretref-managed";

/** It imports nothing of Node's, so that a provider with only an API key bundles for any runtime. */
export const hostEnv = (): Env => findHost()?.env ?? globalThis.process?.env ?? {};

export const currentNames = (): AuthNames => findHost()?.modelAuth.names() ?? namesIn([]);

export const resolveProviderIdForAuth = (provider: string, _params?: unknown): string =>
  authIdOf(currentNames(), provider);

export const getProviderEnvVars = (provider: string, _params?: unknown): string[] =>
  declaredVariables(currentNames(), provider);

export const resolveProviderAuthEnvVarCandidates = (_params?: unknown): Record<string, readonly string[]> => {
  const names = currentNames();
  const ids = [...names.variables.keys(), ...names.aliases.keys()];
  return Object.fromEntries(ids.map((id) => [id, declaredVariables(names, id)]));
};

export const listKnownProviderAuthEnvVarNames = (_params?: unknown): string[] => [
  ...new Set([...currentNames().variables.values()].flat()),
];

export const omitEnvKeysCaseInsensitive = (env: Env, keys: Iterable<string>): Env => {
  const denied = new Set([...keys].map((key) => key.trim().toUpperCase()));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !denied.has(name.toUpperCase())));
};

export const resolveEnvApiKey = (
  provider: string,
  env: Env = hostEnv(),
  _options?: unknown,
): { apiKey: string; source: string } | null => {
  for (const name of variablesOf(currentNames(), provider)) {
    const apiKey = normalizeOptionalSecretInput(env[name]);
    if (!apiKey) continue;
    findHost()?.modelAuth.conceal(apiKey);
    return { apiKey, source: `env: ${name}` };
  }
  return null;
};

/** The given key, then `<ID>_API_KEYS`, the provider's variables, and `<ID>_API_KEY_*`. */
export const collectProviderApiKeysForExecution = (params: { provider: string; primaryApiKey?: string }): string[] => {
  const env = hostEnv();
  const usual = `${variablePrefix(params.provider)}_API_KEY`;
  const numbered = Object.keys(env).filter((name) => name.startsWith(`${usual}_`));
  const keys = normalizeUniqueStringEntries([
    params.primaryApiKey ?? "",
    ...(env[`${usual}S`] ?? "").split(/[\s,;]+/),
    ...[...variablesOf(currentNames(), params.provider), ...numbered].map((name) => env[name] ?? ""),
  ]);
  for (const key of keys) findHost()?.modelAuth.conceal(key);
  return keys;
};

export const resolveAwsSdkEnvVarName = (env: Env = hostEnv()): string | undefined =>
  [["AWS_BEARER_TOKEN_BEDROCK"], ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], ["AWS_PROFILE"]].find((names) =>
    names.every((name) => isText(env[name])),
  )?.[0];

export const resolveOAuthApiKeyMarker = (provider: string): string => `oauth:${provider.trim()}`;

export const resolveNonEnvSecretRefApiKeyMarker = (_source: string): string => NON_ENV_SECRETREF_MARKER;

export const isKnownEnvApiKeyMarker = (value: string): boolean =>
  !isPlaceholder(value) && listKnownProviderAuthEnvVarNames().includes(value.trim());

export const isNonSecretApiKeyMarker = (value: string, options?: { includeEnvVarName?: boolean }): boolean =>
  pointsElsewhere(value) ||
  isPlaceholder(value) ||
  (options?.includeEnvVarName !== false && isKnownEnvApiKeyMarker(value));

/** `${NAME}` gives `NAME`. */
export const normalizeApiKeyConfig = (value: string): string => value.trim().replace(/^\$\{([A-Z0-9_]+)\}$/, "$1");
