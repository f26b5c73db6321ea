export {
  buildPairedProviderApiKeyCatalog,
  buildSingleProviderApiKeyCatalog,
  resolveFirstProviderCatalogAuth,
} from "./lib/providers/catalog/api-key.js";
export { findCatalogTemplate, readConfiguredProviderCatalogEntries } from "./lib/providers/catalog/entries.js";
export { buildManifestProviderCatalogFamily } from "./lib/providers/catalog/family.js";
export {
  buildManifestModelProviderConfig,
  readManifestProviderDefaultModelRef,
} from "./lib/providers/catalog/manifest.js";
export { clearLiveCatalogCacheForTests, getCachedLiveCatalogValue } from "./lib/providers/discovery/cache.js";
export { findConfiguredProvider as resolveMergedModelProviderConfig } from "./lib/providers/model-ids.js";
export {
  applyProviderNativeStreamingUsageCompat,
  supportsNativeStreamingUsageCompat,
} from "./lib/providers/models/compat.js";
export { normalizeOpenRouterModelReasoning } from "./lib/providers/models/thinking.js";
