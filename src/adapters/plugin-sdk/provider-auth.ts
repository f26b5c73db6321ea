export { createProviderApiKeyAuthMethod } from "./provider-auth-api-key.js";
