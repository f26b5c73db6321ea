export { existsSync as pathExistsSync } from "node:fs";
export { pruneMapToMaxSize } from "./collection-runtime.js";
export { isDiagnosticFlagEnabled } from "./diagnostic-flags.js";
export { resolveNonNegativeIntegerOption as resolveDedupeNonNegativeInteger } from "./lib/coerce/bounds.js";
export { resolveExpiresAtMsFromDurationOrEpoch, resolveExpiresAtMsFromEpochSeconds } from "./lib/coerce/dates.js";
export {
  parseFiniteNumber,
  parseStrictFiniteNumber,
  parseStrictInteger,
  parseStrictNonNegativeInteger,
  parseStrictPositiveInteger,
} from "./lib/coerce/numbers.js";
export {
  generateSecureFraction,
  generateSecureHex,
  generateSecureInt,
  generateSecureToken,
  generateSecureUuid,
} from "./lib/credentials/random.js";
export {
  DEFAULT_SECRET_FILE_MAX_BYTES,
  loadSecretFileSync,
  readSecretFileSync,
  tryReadSecretFileSync,
} from "./lib/credentials/secret-file.js";
export { formatErrorMessage, formatUncaughtError } from "./lib/errors/format.js";
export {
  collectErrorGraphCandidates,
  extractErrorCode,
  hasErrnoCode,
  isErrno,
  readErrorName,
  toErrorObject,
} from "./lib/errors/inspect.js";
export { pathExists } from "./lib/files/folders.js";
export { resolveRequiredHomeDir, resolveUserPath } from "./lib/files/home.js";
export {
  JsonFileReadError,
  readJson,
  readJson as readJsonFileStrict,
  readJsonIfExists,
  readJsonIfExists as readDurableJsonFile,
  readJsonSync,
  saveJsonFile as writeJsonSync,
  tryReadJson,
  tryReadJson as readJsonFile,
  tryReadJsonSync,
  tryReadJsonSync as readJsonFileSync,
  writeJson,
  writeJson as writeJsonAtomic,
  writeTextAtomic,
} from "./lib/files/json.js";
export * from "./lib/files/lock.js";
export { canonicalPathFromExistingAncestor, isPathInside, sanitizeUntrustedFileName } from "./lib/files/paths.js";
export { resolvePreferredOpenClawTmpDir } from "./lib/files/temp.js";
export { fetchWithTimeout } from "./lib/http/requests.js";
export {
  CHANNEL_API_RETRY_DEFAULTS,
  createChannelApiRetryRunner,
  createRateLimitRetryRunner,
} from "./lib/http/retry-runners.js";
export { safeFileURLToPath } from "./lib/media/references.js";
export { isBlockedHostnameOrIp, isPrivateIpAddress } from "./lib/network/addresses.js";
export { closeDispatcher, createPinnedDispatcher } from "./lib/network/dispatchers.js";
export {
  hasEnvHttpProxyConfigured,
  hasProxyEnvConfigured,
  matchesNoProxy,
  PROXY_ENV_KEYS,
  resolveEnvHttpProxyUrl,
  shouldUseEnvHttpProxyForUrl,
} from "./lib/network/env-proxy.js";
export {
  fetchWithSsrFGuard,
  GUARDED_FETCH_MODE,
  withStrictGuardedFetchMode,
  withTrustedEnvProxyGuardedFetchMode,
  withTrustedExplicitProxyGuardedFetchMode,
} from "./lib/network/guarded-fetch.js";
export { normalizeHostname } from "./lib/network/hostnames.js";
export {
  createLegacyPrivateNetworkDoctorContract,
  hasLegacyFlatAllowPrivateNetworkAlias,
  migrateLegacyFlatAllowPrivateNetworkAlias,
} from "./lib/network/legacy-opt-in.js";
export {
  allowsPrivateNetwork as isPrivateNetworkAllowedByPolicy,
  buildHostnameAllowlistPolicyFromSuffixAllowlist,
  isHttpsUrlAllowedByHostnameSuffixAllowlist,
  isPrivateNetworkOptInEnabled,
  mergeSsrFPolicies,
  normalizeHostnameSuffixAllowlist,
  resolveSsrFPolicyForUrl,
  SsrFBlockedError,
  type SsrFPolicy,
  ssrfPolicyFromHttpBaseUrlAllowedHostname,
  ssrfPolicyFromHttpBaseUrlAllowedOrigin,
  ssrfPolicyFromPrivateNetworkOptIn,
  ssrfPolicyFromPrivateNetworkOptIn as ssrfPolicyFromAllowPrivateNetwork,
  ssrfPolicyFromPrivateNetworkOptIn as ssrfPolicyFromDangerouslyAllowPrivateNetwork,
} from "./lib/network/policy.js";
export {
  bindAbortRelay,
  fetchWithRuntimeDispatcher,
  getProxyUrlFromFetch,
  makeProxyFetch,
  PROXY_FETCH_PROXY_URL,
  resolveFetch,
  resolveProxyFetchFromEnv,
  wrapFetchWithAbortSignal,
} from "./lib/network/proxy-fetch.js";
export {
  assertHostnameAllowed as assertHostnameAllowedWithPolicy,
  assertHttpUrlTargetsPrivateNetwork,
  assertPublicHostname,
  type LookupFn,
  resolvePinnedHostname,
  resolvePinnedHostnameWithPolicy,
} from "./lib/network/resolve.js";
export { createRuntimeOutboundDelegates, resolveOutboundSendDep } from "./lib/outbound/adapter-parts.js";
export { resolveAgentOutboundIdentity } from "./lib/outbound/identity.js";
export { enqueueSystemEvent } from "./lib/plugin-runtime/system-events.js";
export { createDedupeCache, resolveGlobalDedupeCache } from "./lib/state/dedupe-cache.js";
export * from "./lib/status/activity.js";
export { sanitizeForPlainText } from "./lib/text/sanitize/plain-text.js";
export { hasSystemMark, prefixSystemMessage, SYSTEM_MARK } from "./lib/text/system-mark.js";
export { computeBackoff } from "./lib/timing/backoff.js";
export { runTasksWithConcurrency } from "./lib/timing/concurrency.js";
export {
  clampTimerTimeoutMs,
  finiteSecondsToTimerSafeMilliseconds,
  MAX_TIMER_TIMEOUT_MS,
  MAX_TIMER_TIMEOUT_SECONDS,
  nonNegativeSecondsToSafeMilliseconds,
  positiveSecondsToSafeMilliseconds,
} from "./lib/timing/delays.js";
export {
  formatDurationCompact,
  formatDurationHuman,
  formatDurationPrecise,
  formatDurationSeconds,
} from "./lib/timing/durations.js";
export { createAsyncLock } from "./lib/timing/keyed-queue.js";
export { resolveRetryConfig, retryAsync } from "./lib/timing/retry.js";
export { buildTimeoutAbortSignal } from "./lib/timing/timeout-signal.js";
export { resolveExpiresAtMsFromDurationSeconds } from "./lib/timing/timestamps.js";
export { waitForTransportReady } from "./lib/timing/transport-ready.js";
export { sleepWithAbort } from "./lib/timing/wait.js";
export { withTimeout } from "./lib/timing/with-timeout.js";
export {
  DEFAULT_WEBHOOK_BODY_TIMEOUT_MS,
  DEFAULT_WEBHOOK_MAX_BODY_BYTES,
  installRequestBodyLimitGuard,
  isRequestBodyLimitError,
  RequestBodyLimitError,
  readJsonBodyWithLimit,
  readRequestBodyWithLimit,
  requestBodyErrorToText,
} from "./lib/webhooks/body.js";
export { isTruthyEnvValue, isWSL2Sync } from "./runtime-env.js";
