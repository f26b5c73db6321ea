export { sectionOf as getChannelRecord } from "./lib/accounts/section.js";
export { isRecord } from "./lib/coerce/records.js";
export * from "./lib/credentials/assignments.js";
export * from "./lib/credentials/channel-contract.js";
export {
  type ChannelAccountEntry,
  type ChannelAccountPredicate,
  type ChannelAccountSurface,
  collectConditionalChannelFieldAssignments,
  collectNestedChannelFieldAssignments,
  collectSimpleChannelFieldAssignments,
  getChannelSurface,
  hasOwn as hasOwnProperty,
  isBaseFieldActiveForChannelSurface,
  isEnabledFlag,
  normalizeSecretStringValue,
  resolveChannelAccountSurface,
} from "./lib/credentials/channel-fields.js";
export {
  hasConfiguredSecretInput as hasConfiguredSecretInputValue,
  type SecretDefaults,
} from "./lib/credentials/secret-input.js";
