export { readResponseText } from "./lib/http/bodies.js";
export {
  buildSearchCacheKey,
  normalizeCacheKey,
  readCache,
  readCachedSearchPayload,
  writeCache,
  writeCachedSearchPayload,
} from "./lib/web/cache.js";
export { formatCliCommand } from "./lib/web/cli-command.js";
export {
  readConfiguredSecretString,
  readProviderEnvValue,
  resolveWebSearchProviderCredential,
} from "./lib/web/credentials.js";
export { enableAllowedPlugin as enablePluginInConfig } from "./lib/web/enable-plugin.js";
export {
  postTrustedWebToolsJson,
  resolveCitationRedirectUrl,
  throwWebSearchApiError,
  withSelfHostedWebSearchEndpoint,
  withSelfHostedWebToolsEndpoint,
  withTrustedWebSearchEndpoint,
  withTrustedWebToolsEndpoint,
} from "./lib/web/endpoints.js";
export { wrapWebContent } from "./lib/web/external-content.js";
export {
  buildUnsupportedSearchFilterResponse,
  FRESHNESS_TO_RECENCY,
  isoToPerplexityDate,
  normalizeFreshness,
  normalizeToIsoDate,
  parseIsoDateRange,
  parseWebSearchTimeFilters,
} from "./lib/web/filters.js";
export {
  getScopedCredentialValue,
  getTopLevelCredentialValue,
  mergeScopedSearchConfig,
  resolveProviderWebSearchPluginConfig,
  setProviderWebSearchPluginConfigValue,
  setScopedCredentialValue,
  setTopLevelCredentialValue,
} from "./lib/web/provider-config.js";
export {
  DEFAULT_CACHE_TTL_MINUTES,
  DEFAULT_SEARCH_COUNT,
  DEFAULT_TIMEOUT_SECONDS,
  MAX_SEARCH_COUNT,
  resolveCacheTtlMs,
  resolvePositiveTimeoutSeconds,
  resolveSearchCacheTtlMs,
  resolveSearchCount,
  resolveSearchTimeoutSeconds,
  resolveTimeoutSeconds,
} from "./lib/web/settings.js";
export { markdownToText, resolveSiteName, truncateText } from "./lib/web/text.js";
export type {
  SearchConfigRecord,
  WebCredentialResolutionSource as WebSearchCredentialResolutionSource,
  WebSearchProviderPlugin,
  WebSearchProviderSetupContext,
  WebToolDefinition as WebSearchProviderToolDefinition,
  WebToolExecutionContext as WebSearchProviderToolExecutionContext,
} from "./lib/web/types.js";
export {
  readNonNegativeIntegerParam,
  readNumberParam,
  readPositiveIntegerParam,
  readStringArrayParam,
  readStringParam,
} from "./param-readers.js";
export { jsonResult } from "./tool-results.js";
