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
