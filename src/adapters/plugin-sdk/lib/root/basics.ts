/** What `core` and the root import both load at once. */
export { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "../../account-id.js";
export { createDedupeCache, resolveGlobalDedupeCache } from "../../dedupe-runtime.js";
export { parseStrictPositiveInteger } from "../coerce/numbers.js";
export { normalizeAtHashSlug, normalizeHyphenSlug } from "../coerce/slugs.js";
export * from "../config-schema/channel.js";
export * from "../config-schema/plugin.js";
export { generateSecureToken, generateSecureUuid } from "../credentials/random.js";
export {
  DEFAULT_SECRET_FILE_MAX_BYTES,
  loadSecretFileSync,
  readSecretFileSync,
  type SecretFileReadOptions,
  type SecretFileReadResult,
  tryReadSecretFileSync,
} from "../credentials/secret-file.js";
export { isSecretRef } from "../credentials/secret-input.js";
export { defineChannelPluginEntry, defineSetupPluginEntry } from "../entry/define-channel-entry.js";
export { definePluginEntry } from "../entry/define-plugin-entry.js";
export { createSubsystemLogger } from "../logging/subsystem-logger.js";
export { resolveGatewayPort } from "../state/gateway-port.js";
export { parseOptionalDelimitedEntries } from "../text/delimited.js";
export { enqueueKeyedTask, KeyedAsyncQueue } from "../timing/keyed-queue.js";
export {
  createActionGate,
  jsonResult,
  optionalStringEnum,
  readNumberParam,
  readReactionParams,
  readStringArrayParam,
  readStringParam,
  stringEnum,
} from "../tools/authoring.js";
export type * from "../types/core.js";
export type * from "../types/plugin.js";
export type * from "../types/provider.js";
