export { existsSync as pathExistsSync } from "node:fs";
export {
  collectConditionalChannelFieldAssignments,
  collectNestedChannelFieldAssignments,
  collectSecretInputAssignment,
  collectSimpleChannelFieldAssignments,
  getChannelRecord,
  getChannelSurface,
  hasConfiguredSecretInputValue,
  hasOwnProperty,
  isBaseFieldActiveForChannelSurface,
  isEnabledFlag,
  isRecord,
  normalizeSecretStringValue,
  pushAssignment,
  pushInactiveSurfaceWarning,
  pushWarning,
  resolveChannelAccountSurface,
} from "./channel-secret-basic-runtime.js";
export {
  ACCESS_GROUP_ALLOW_FROM_PREFIX,
  type AccessGroupMembershipLookup,
  type AccessGroupMembershipResolver,
  expandAllowFromWithAccessGroups,
  parseAccessGroupAllowFromEntry,
  type ResolvedAccessGroupAllowFromState,
  resolveAccessGroupAllowFromMatches,
  resolveAccessGroupAllowFromState,
} from "./lib/access/access-groups.js";
export { resolvePinnedMainDmOwnerFromAllowlist } from "./lib/access/allow-lists.js";
export * from "./lib/access/context-visibility.js";
export { buildChannelMetadata as buildUntrustedChannelMetadata } from "./lib/access/context-visibility.js";
export {
  DM_GROUP_ACCESS_REASON,
  resolveDmGroupAccessDecision,
  resolveDmGroupAccessWithCommandGate,
  resolveDmGroupAccessWithLists,
  resolveOpenDmAllowlistAccess,
} from "./lib/access/decisions.js";
export * from "./lib/access/safe-regex.js";
export { readStoreAllowFromForDmPolicy, resolveEffectiveAllowFromLists } from "./lib/access/sources.js";
export { generateSecureToken } from "./lib/credentials/random.js";
export { safeEqualSecret } from "./lib/credentials/safe-equal.js";
export { formatErrorMessage } from "./lib/errors/format.js";
export { extractErrorCode } from "./lib/errors/inspect.js";
export { pathExists } from "./lib/files/folders.js";
export { canonicalPathFromExistingAncestor, isPathInside, sanitizeUntrustedFileName } from "./lib/files/paths.js";
export * from "./lib/files/regular.js";
export { resolvePreferredOpenClawTmpDir } from "./lib/files/temp.js";
export { isBlockedHostnameOrIp } from "./lib/network/addresses.js";
export { hasProxyEnvConfigured } from "./lib/network/env-proxy.js";
export { matchesHostnameAllowlist } from "./lib/network/hostname-allowlist.js";
export { normalizeHostname } from "./lib/network/hostnames.js";
export { allowsPrivateNetwork as isPrivateNetworkAllowedByPolicy, SsrFBlockedError } from "./lib/network/policy.js";
export { resolvePinnedHostnameWithPolicy } from "./lib/network/resolve.js";
export { withTimeout } from "./lib/timing/with-timeout.js";
export { wrapExternalContent, wrapWebContent } from "./lib/web/external-content.js";
