export { formatErrorMessage } from "./lib/errors/format.js";
export {
  isBlockedHostnameOrIp,
  isLoopbackHost,
  isPrivateIpAddress,
  isPrivateOrLoopbackHost,
} from "./lib/network/addresses.js";
export * from "./lib/network/dispatchers.js";
export { fetchWithSsrFGuard, GuardedFetchRedirectError } from "./lib/network/guarded-fetch.js";
export * from "./lib/network/legacy-opt-in.js";
export {
  buildHostnameAllowlistPolicyFromSuffixAllowlist,
  isPrivateNetworkOptInEnabled,
  mergeSsrFPolicies,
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
  assertHttpUrlTargetsPrivateNetwork,
  type LookupFn,
  resolvePinnedHostname,
  resolvePinnedHostnameWithPolicy,
} from "./lib/network/resolve.js";
