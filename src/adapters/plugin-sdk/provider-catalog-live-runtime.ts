export { clearLiveCatalogCacheForTests } from "./lib/providers/discovery/cache.js";
export * from "./lib/providers/discovery/discover.js";
export {
  buildLiveModelProviderConfig,
  fetchLiveProviderModelIds,
  getCachedLiveProviderModelRows,
} from "./lib/providers/discovery/live.js";
export { runLiveProviderCatalog } from "./lib/providers/discovery/outcome.js";
export { fetchLiveProviderModelRows, LiveModelCatalogHttpError } from "./lib/providers/discovery/pages.js";
export {
  readLiveModelCatalogBooleanField,
  readLiveModelCatalogPositiveSafeIntegerField,
  readLiveModelCatalogStringField,
} from "./lib/providers/discovery/project.js";
export * from "./lib/providers/discovery/upstream.js";
