export { withProfile as applyAuthProfileConfig } from "../../domain/auth/config-edits.js";
export { REFRESH_MARGIN_MS as DEFAULT_OAUTH_REFRESH_MARGIN_MS } from "../../domain/auth/profiles.js";
export type { AuthProfileStore, OAuthCredential } from "../../domain/contract/model-auth.js";
export type { OpenClawConfig, SecretInput } from "../../domain/contract/values.js";
export { coerceSecretRef, hasConfiguredSecretInput, normalizeSecretInput } from "./lib/credentials/secret-input.js";
export { resolveRequiredHomeDir } from "./lib/files/home.js";
export { createProviderApiKeyAuthMethod } from "./lib/providers/auth/api-key-method.js";
export {
  ensureApiKeyFromOptionEnvOrPrompt,
  ensureApiKeyFromOptionEnvOrPrompt as ensureApiKeyFromEnvOrPrompt,
  promptSecretRefForSetup,
  resolveSecretInputModeForEnvSelection,
} from "./lib/providers/auth/capture.js";
export {
  type ApiKeyStorageOptions,
  buildApiKeyCredential,
  buildOauthProviderAuthResult,
  buildTokenProfileId,
  normalizeSecretInputModeInput,
  resolveDefaultSecretProviderAlias,
  type SecretInputMode,
} from "./lib/providers/auth/credentials.js";
export {
  formatApiKeyPreview,
  normalizeApiKeyInput,
  normalizeOptionalSecretInput,
  validateApiKeyInput,
} from "./lib/providers/auth/key-input.js";
export {
  generateHexPkceVerifierChallenge,
  generatePkceVerifierChallenge,
  toFormUrlEncoded,
} from "./lib/providers/auth/oauth.js";
export {
  ensureAuthProfileStore,
  ensureAuthProfileStoreForLocalUpdate,
  findNormalizedProviderValue,
  hasUsableOAuthCredential,
  isProviderApiKeyConfigured,
  isProviderAuthProfileConfigured,
  listProfilesForProvider,
  listUsableProviderAuthProfileIds,
  removeProviderAuthProfilesWithLock,
  resolveAuthProfileOrder,
  resolveOpenClawAgentDir,
  resolveProviderAuthProfileApiKey,
  suggestOAuthProfileIdForLegacyDefault,
  updateAuthProfileStoreWithLock,
  upsertApiKeyProfile,
  upsertAuthProfile,
  upsertAuthProfileWithLock,
  type WriteOAuthCredentialsOptions,
  writeOAuthCredentials,
} from "./lib/providers/auth/profiles.js";
export {
  CUSTOM_LOCAL_AUTH_MARKER,
  isKnownEnvApiKeyMarker,
  isNonSecretApiKeyMarker,
  listKnownProviderAuthEnvVarNames,
  MINIMAX_OAUTH_MARKER,
  normalizeApiKeyConfig,
  omitEnvKeysCaseInsensitive,
  resolveEnvApiKey,
  resolveNonEnvSecretRefApiKeyMarker,
  resolveOAuthApiKeyMarker,
} from "./lib/providers/auth/variables.js";
export * from "./lib/providers/auth/vendors.js";
export type { ProviderAuthContext, ProviderAuthResult } from "./lib/types/provider.js";
