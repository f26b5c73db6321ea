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
export * from "./lib/commands/arguments.js";
export * from "./lib/commands/catalog.js";
export { getPluginCommandSpecs as listProviderPluginCommandSpecs } from "./lib/commands/catalog.js";
export {
  type CommandNormalizeOptions,
  getCommandDetection,
  hasControlCommand,
  hasInlineCommandTokens,
  isCommandMessage,
  isControlCommandMessage,
  maybeResolveTextAlias,
  normalizeCommandBody,
  resolveTextCommand,
  shouldComputeCommandAuthorized,
} from "./lib/commands/detection.js";
export * from "./lib/commands/gate.js";
export * from "./lib/commands/model-override.js";
export * from "./lib/commands/senders.js";

/** Chela makes no commands of skills. */
export const listSkillCommandsForAgents = (_params?: unknown): never[] => [];
