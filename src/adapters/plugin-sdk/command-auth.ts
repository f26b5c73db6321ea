export * from "./access-groups.js";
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
export * from "./lib/commands/senders.js";
