export { readResponseText } from "./lib/http/bodies.js";
export { normalizeCacheKey, readCache, writeCache } from "./lib/web/cache.js";
export { enableAllowedPlugin as enablePluginInConfig } from "./lib/web/enable-plugin.js";
export {
  withSelfHostedWebToolsEndpoint,
  withStrictWebToolsEndpoint,
  withTrustedWebToolsEndpoint,
} from "./lib/web/endpoints.js";
export { wrapExternalContent, wrapWebContent } from "./lib/web/external-content.js";
export {
  DEFAULT_CACHE_TTL_MINUTES,
  DEFAULT_TIMEOUT_SECONDS,
  resolveCacheTtlMs,
  resolvePositiveTimeoutSeconds,
  resolveTimeoutSeconds,
} from "./lib/web/settings.js";
export { markdownToText, truncateText } from "./lib/web/text.js";
export type {
  WebCredentialResolutionSource as WebFetchCredentialResolutionSource,
  WebFetchProviderPlugin,
  WebToolDefinition as WebFetchProviderToolDefinition,
} from "./lib/web/types.js";
export { readNumberParam, readStringParam } from "./param-readers.js";
export { jsonResult } from "./tool-results.js";
