export { createProviderApiKeyAuthMethod } from "./lib/providers/auth/api-key-method.js";
export {
  defineSingleProviderPluginEntry,
  type SingleProviderPluginOptions,
} from "./lib/providers/entry/define-entry.js";
