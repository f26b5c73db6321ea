export {
  buildPairedProviderApiKeyCatalog,
  buildSingleProviderApiKeyCatalog,
  resolveFirstProviderCatalogAuth,
} from "./lib/providers/catalog/api-key.js";
export { findCatalogTemplate, readConfiguredProviderCatalogEntries } from "./lib/providers/catalog/entries.js";
export {
  buildManifestModelProviderConfig,
  readManifestProviderDefaultModelRef,
} from "./lib/providers/catalog/manifest.js";
export { getCachedLiveCatalogValue } from "./lib/providers/discovery/cache.js";
