import { enableAndAllowPlugin } from "./lib/web/enable-plugin.js";
import {
  type CreateWebSearchProviderContractFieldsOptions,
  createWebSearchProviderContractFields as credentialFields,
} from "./lib/web/provider-config.js";
import type { CredentialAccessors, WebSearchProviderPlugin } from "./lib/web/types.js";

export type {
  CreateWebSearchProviderContractFieldsOptions,
  WebSearchProviderConfiguredCredential,
  WebSearchProviderContractCredential,
} from "./lib/web/provider-config.js";
export type {
  CredentialAccessors as WebSearchProviderContractFields,
  WebToolExecutionContext as WebSearchProviderToolExecutionContext,
} from "./lib/web/types.js";
export * from "./provider-web-search-config-contract.js";
export { enableAndAllowPlugin as enablePluginInConfig };

/** With `selectionPluginId`, choosing the provider also enables that plugin. */
export const createWebSearchProviderContractFields = ({
  selectionPluginId,
  ...options
}: CreateWebSearchProviderContractFieldsOptions & { selectionPluginId?: string }): CredentialAccessors &
  Pick<WebSearchProviderPlugin, "applySelectionConfig"> => ({
  ...credentialFields(options),
  ...(selectionPluginId && {
    applySelectionConfig: (config) => enableAndAllowPlugin(config, selectionPluginId).config,
  }),
});
