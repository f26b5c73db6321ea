/** Builds what an auth method gives back. Nothing here stores it. */

import type { ApiKeyCredential, AuthProfileCredential } from "../../../../../domain/contract/model-auth.js";
import type { Open, OpenClawConfig, SecretInput, SecretRef } from "../../../../../domain/contract/values.js";
import { definedFields, isText, lowered } from "../../../../../domain/data.js";
import { asDateTimestampMs } from "../../coerce/numbers.js";
import { coerceSecretRef, normalizeSecretInput } from "../../credentials/secret-input.js";
import { normalizeModelRef } from "../model-ids.js";
import { getProviderEnvVars } from "./variables.js";

export type SecretInputMode = "plaintext" | "ref";

export interface ApiKeyStorageOptions {
  secretInputMode?: SecretInputMode;
  config?: OpenClawConfig;
}

export const normalizeSecretInputModeInput = (mode: string | null | undefined): SecretInputMode | undefined =>
  (["plaintext", "ref"] as const).find((name) => name === lowered(mode));

export const resolveDefaultSecretProviderAlias = (
  config: OpenClawConfig | undefined,
  source: string,
  options?: { preferFirstProviderForSource?: boolean },
): string => {
  const providers = Object.entries<Open>(
    options?.preferFirstProviderForSource ? (config?.secrets?.providers ?? {}) : {},
  );
  return (
    config?.secrets?.defaults?.[source]?.trim() || providers.find(([, it]) => it?.source === source)?.[0] || "default"
  );
};

export const envRef = (config: OpenClawConfig | undefined, id: string): SecretRef => ({
  source: "env",
  provider: resolveDefaultSecretProviderAlias(config, "env"),
  id,
});

const storedForm = (
  provider: string,
  input: SecretInput,
  { secretInputMode, config }: ApiKeyStorageOptions,
): Pick<ApiKeyCredential, "key" | "keyRef"> => {
  const keyRef = secretInputMode === "plaintext" && typeof input === "string" ? null : coerceSecretRef(input);
  if (keyRef) return { keyRef };
  if (secretInputMode !== "ref") return { key: normalizeSecretInput(input) };
  const [variable] = getProviderEnvVars(provider);
  if (variable) return { keyRef: envRef(config, variable) };
  throw new Error(`The key of "${provider}" cannot be stored as a reference, since no manifest names its variable.`);
};

export const buildApiKeyCredential = (
  provider: string,
  input: SecretInput,
  metadata?: Record<string, string>,
  options: ApiKeyStorageOptions = {},
): ApiKeyCredential => ({
  type: "api_key",
  provider,
  ...storedForm(provider, input, options),
  ...(metadata && { metadata }),
});

export const buildTokenProfileId = ({ provider, name }: { provider: string; name: string }): string => {
  const slug = lowered(name)
    .replace(/[^a-z0-9._]+/g, "-")
    .replace(/^-|-$/g, "");
  return `${lowered(provider)}:${slug || "default"}`;
};

export const buildOauthProviderAuthResult = (params: {
  providerId: string;
  defaultModel: string;
  access: string;
  refresh?: string | null;
  expires?: number | null;
  email?: string | null;
  displayName?: string | null;
  profileName?: string | null;
  profilePrefix?: string;
  credentialExtra?: Record<string, unknown>;
  configPatch?: OpenClawConfig;
  notes?: string[];
}): {
  profiles: { profileId: string; credential: AuthProfileCredential }[];
  configPatch: OpenClawConfig;
  defaultModel: string;
  notes?: string[];
} => {
  const { providerId: provider, access, refresh, email, displayName, notes } = params;
  const defaultModel = normalizeModelRef(params.defaultModel);
  const name = [params.profileName, email].find(isText)?.trim() ?? "default";
  const known = definedFields({
    refresh: refresh || undefined,
    expires: asDateTimestampMs(params.expires),
    email: email || undefined,
    displayName: displayName || undefined,
  });
  const credential = { type: "oauth", provider, access, ...known, ...params.credentialExtra } as AuthProfileCredential;
  return {
    profiles: [{ profileId: `${params.profilePrefix ?? provider}:${name}`, credential }],
    configPatch: params.configPatch ?? { agents: { defaults: { models: { [defaultModel]: {} } } } },
    defaultModel,
    ...(notes && { notes }),
  };
};
