import { defineSingleProviderPluginEntry } from "../../../src/adapters/plugin-sdk/provider-entry.js";

export const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** What an entry for the provider `acme` registers. */
export const register = (provider, manifest?) => {
  const registered: any = {};
  const api: any = {
    registerProvider: (value) => Object.assign(registered, { provider: value }),
    registerModelCatalogProvider: (value) => Object.assign(registered, { rows: value }),
  };
  defineSingleProviderPluginEntry({
    id: "acme",
    name: "Acme",
    description: "Acme's models",
    manifest,
    provider: { label: "Acme", docsPath: "/acme", ...provider },
  }).register(api);
  return registered;
};

export const catalogContext = (credential: object = { apiKey: "sk-1" }, more = {}) => ({
  config: {},
  resolveProviderApiKey: () => credential,
  ...more,
});
