export { withProfile as applyAuthProfileConfig } from "../../domain/auth/config-edits.js";
export type { OpenClawConfig, SecretInput } from "../../domain/contract/values.js";
export { normalizeSecretInput } from "./lib/credentials/secret-input.js";
export { createProviderApiKeyAuthMethod } from "./lib/providers/auth/api-key-method.js";
export {
  captureProviderApiKey,
  ensureApiKeyFromOptionEnvOrPrompt,
  promptSecretRefForSetup,
  resolveSecretInputModeForEnvSelection,
} from "./lib/providers/auth/capture.js";
export {
  type ApiKeyStorageOptions,
  buildApiKeyCredential,
  normalizeSecretInputModeInput,
} from "./lib/providers/auth/credentials.js";
export {
  formatApiKeyPreview,
  normalizeApiKeyInput,
  normalizeOptionalSecretInput,
  validateApiKeyInput,
} from "./lib/providers/auth/key-input.js";
export {
  persistProviderApiKey,
  upsertApiKeyProfile,
  upsertAuthProfile,
  upsertAuthProfileWithLock,
  upsertAuthProfileWithLock as upsertAuthProfileWithLockOrThrow,
} from "./lib/providers/auth/profiles.js";
