export { createProviderApiKeyAuthMethod } from "./lib/providers/auth/api-key-method.js";
