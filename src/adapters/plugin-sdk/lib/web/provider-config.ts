/** Where a search provider's settings and key live in the config. The setters edit their target in place. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn, isRecord } from "../../../../domain/data.js";
import type { CredentialAccessors } from "./types.js";

type Settings = Record<string, unknown>;

/** The record at `path`, made where something else or nothing is. Only own keys count, `__proto__` among them. */
const recordAt = (root: Settings, path: readonly string[]): Settings =>
  path.reduce((parent, key) => {
    const child = getIn(parent, [key]);
    if (isRecord(child)) return child;
    const value = {};
    Object.defineProperty(parent, key, { value, writable: true, enumerable: true, configurable: true });
    return value;
  }, root);

export const getTopLevelCredentialValue = (searchConfig?: Settings): unknown => searchConfig?.apiKey;

export const setTopLevelCredentialValue = (searchConfig: Settings, value: unknown): void => {
  searchConfig.apiKey = value;
};

export const getScopedCredentialValue = (searchConfig: Settings | undefined, key: string): unknown =>
  getIn(searchConfig, [key, "apiKey"]);

export const setScopedCredentialValue = (searchConfig: Settings, key: string, value: unknown): void => {
  recordAt(searchConfig, [key]).apiKey = value;
};

export const resolveProviderWebSearchPluginConfig = (
  config: OpenClawConfig | undefined,
  pluginId: string,
): Settings | undefined => {
  const settings = getIn(config, ["plugins", "entries", pluginId, "config", "webSearch"]);
  return isRecord(settings) ? settings : undefined;
};

/** Also enables the plugin, unless the config says either way. */
export const setProviderWebSearchPluginConfigValue = (
  config: OpenClawConfig,
  pluginId: string,
  key: string,
  value: unknown,
): void => {
  const entry = recordAt(config, ["plugins", "entries", pluginId]);
  entry.enabled ??= true;
  recordAt(entry, ["config", "webSearch"])[key] = value;
};

/**
 * The shared search settings, with the plugin's own under `key`. That member is not enumerable, so it is never written
 * back to the config. A shared `apiKey` is dropped, since it may be another provider's.
 */
export const mergeScopedSearchConfig = (
  searchConfig: Settings | undefined,
  key: string,
  pluginConfig: Settings | undefined,
  options?: { mirrorApiKeyToTopLevel?: boolean },
): Settings | undefined => {
  const { apiKey: _shared, ...merged } = searchConfig ?? {};
  if (!pluginConfig) return Object.keys(merged).length > 0 ? merged : undefined;
  if (options?.mirrorApiKeyToTopLevel && pluginConfig.apiKey !== undefined) merged.apiKey = pluginConfig.apiKey;
  const value = { ...pluginConfig };
  return Object.defineProperty(merged, key, { value, writable: true, enumerable: false, configurable: true });
};

export type WebSearchProviderContractCredential =
  { type: "none" } | { type: "top-level" } | { type: "scoped"; scopeId: string };

export interface WebSearchProviderConfiguredCredential {
  pluginId: string;
  /** Defaults to `apiKey`. */
  field?: string;
}

export interface CreateWebSearchProviderContractFieldsOptions {
  credentialPath: string;
  /** Defaults to `credentialPath` alone. */
  inactiveSecretPaths?: string[];
  searchCredential: WebSearchProviderContractCredential;
  configuredCredential?: WebSearchProviderConfiguredCredential;
}

const searchAccessors = (credential: WebSearchProviderContractCredential): CredentialAccessors => {
  switch (credential.type) {
    case "none":
      return { getCredentialValue: () => undefined, setCredentialValue: () => {} };
    case "top-level":
      return { getCredentialValue: getTopLevelCredentialValue, setCredentialValue: setTopLevelCredentialValue };
    case "scoped":
      return {
        getCredentialValue: (settings) => getScopedCredentialValue(settings, credential.scopeId),
        setCredentialValue: (settings, value) => setScopedCredentialValue(settings, credential.scopeId, value),
      };
    default:
      throw new TypeError('searchCredential.type must be "none", "top-level" or "scoped".');
  }
};

const configAccessors = ({
  pluginId,
  field = "apiKey",
}: WebSearchProviderConfiguredCredential): Partial<CredentialAccessors> => ({
  getConfiguredCredentialValue: (config) => resolveProviderWebSearchPluginConfig(config, pluginId)?.[field],
  setConfiguredCredentialValue: (config, value) =>
    setProviderWebSearchPluginConfigValue(config, pluginId, field, value),
});

/** The credential members of a provider, to be spread into it. */
export const createWebSearchProviderContractFields = (
  options: CreateWebSearchProviderContractFieldsOptions,
): CredentialAccessors => ({
  inactiveSecretPaths: options.inactiveSecretPaths ?? (options.credentialPath ? [options.credentialPath] : []),
  ...searchAccessors(options.searchCredential),
  ...(options.configuredCredential && configAccessors(options.configuredCredential)),
});
