export {
  type ActionGate,
  createActionGate,
  jsonResult,
  optionalStringEnum,
  readNonNegativeIntegerParam,
  readNumberParam,
  readPositiveIntegerParam,
  readReactionParams,
  readStringArrayParam,
  readStringOrNumberParam,
  readStringParam,
  stringEnum,
  ToolAuthorizationError,
} from "./lib/tools/authoring.js";
export {
  assertMediaNotDataUrl,
  createUnionActionGate,
  listTokenSourcedAccounts,
  parseAvailableTags,
  resolvePollMaxSelections,
  resolveReactionMessageId,
  withNormalizedTimestamp,
} from "./lib/tools/channel-actions.js";
export { imageResultFromFile } from "./lib/tools/image-result.js";
export * from "./lib/tools/schemas.js";
