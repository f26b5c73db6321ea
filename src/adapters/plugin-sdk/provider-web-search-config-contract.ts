export {
  createWebSearchProviderContractFields,
  getScopedCredentialValue,
  getTopLevelCredentialValue,
  mergeScopedSearchConfig,
  resolveProviderWebSearchPluginConfig,
  setProviderWebSearchPluginConfigValue,
  setScopedCredentialValue,
  setTopLevelCredentialValue,
} from "./lib/web/provider-config.js";
export type {
  WebCredentialResolutionSource as WebSearchCredentialResolutionSource,
  WebSearchProviderPlugin,
  WebSearchProviderSetupContext,
  WebToolDefinition as WebSearchProviderToolDefinition,
} from "./lib/web/types.js";
