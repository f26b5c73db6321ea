export { isPrivateIpAddress } from "./lib/network/addresses.js";
export * from "./lib/network/legacy-opt-in.js";
export {
  buildHostnameAllowlistPolicyFromSuffixAllowlist,
  isHttpsUrlAllowedByHostnameSuffixAllowlist,
  isPrivateNetworkOptInEnabled,
  mergeSsrFPolicies,
  normalizeHostnameSuffixAllowlist,
  type PrivateNetworkOptInInput,
  type SsrFPolicy,
  ssrfPolicyFromPrivateNetworkOptIn,
  ssrfPolicyFromPrivateNetworkOptIn as ssrfPolicyFromAllowPrivateNetwork,
  ssrfPolicyFromPrivateNetworkOptIn as ssrfPolicyFromDangerouslyAllowPrivateNetwork,
} from "./lib/network/policy.js";
export { assertHttpUrlTargetsPrivateNetwork } from "./lib/network/resolve.js";
