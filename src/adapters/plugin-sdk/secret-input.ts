export type { SecretInput } from "../../domain/contract/values.js";
export {
  buildOptionalSecretInputSchema,
  buildSecretInputArraySchema,
  buildSecretInputSchema,
} from "./lib/config-schema/settings.js";
export { isBuiltInDefaultSecretProviderRef, isValidSecretRef } from "./lib/credentials/ref-spelling.js";
export * from "./lib/credentials/secret-input.js";
export { readProviderEnvValue } from "./lib/web/credentials.js";
