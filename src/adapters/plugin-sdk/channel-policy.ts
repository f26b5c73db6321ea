export {
  DM_GROUP_ACCESS_REASON,
  evaluateGroupRouteAccessForPolicy,
  evaluateSenderGroupAccessForPolicy,
  resolveDmGroupAccessWithCommandGate,
  resolveDmGroupAccessWithLists,
  resolveOpenDmAllowlistAccess,
  resolveSenderScopedGroupPolicy,
} from "./lib/access/decisions.js";
export * from "./lib/access/dm-security.js";
export * from "./lib/access/groups.js";
export {
  buildMutableAllowEntryDetector,
  type ChannelMutableAllowlistCandidate,
  collectStandardAllowlistLists,
  createDangerousNameMatchingMutableAllowlistWarningCollector,
} from "./lib/access/name-matching.js";
export * from "./lib/access/scopes.js";
export {
  normalizeAllowFromList,
  readStoreAllowFromForDmPolicy,
  resolveEffectiveAllowFromLists,
} from "./lib/access/sources.js";
export * from "./lib/access/warnings.js";
