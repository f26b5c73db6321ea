export { withProfile as applyAuthProfileConfig } from "../../domain/auth/config-edits.js";
export { normalizeSecretInput } from "./lib/credentials/secret-input.js";
export { createProviderApiKeyAuthMethod } from "./lib/providers/auth/api-key-method.js";
export {
  normalizeApiKeyInput,
  normalizeOptionalSecretInput,
  validateApiKeyInput,
} from "./lib/providers/auth/key-input.js";
