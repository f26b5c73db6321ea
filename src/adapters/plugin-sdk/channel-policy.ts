export * from "../../domain/messaging/group-scopes.js";
export * from "../../domain/messaging/groups.js";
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
export {
  buildMutableAllowEntryDetector,
  type ChannelMutableAllowlistCandidate,
  collectStandardAllowlistLists,
  createDangerousNameMatchingMutableAllowlistWarningCollector,
} from "./lib/access/name-matching.js";
export {
  normalizeAllowFromList,
  readStoreAllowFromForDmPolicy,
  resolveEffectiveAllowFromLists,
} from "./lib/access/sources.js";
export * from "./lib/access/warnings.js";
