/** The wide import. The narrow subpaths load less. */
export { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "./account-id.js";
export { createDedupeCache, resolveGlobalDedupeCache } from "./dedupe-runtime.js";
export { formatPairingApproveHint } from "./lib/access/pairing.js";
export {
  clearAccountEntryFields,
  deleteAccountFromConfigSection,
  setAccountEnabledInConfigSection,
} from "./lib/accounts/edits.js";
export * from "./lib/channel-plugin/compose.js";
export * from "./lib/channel-plugin/session-route.js";
export { parseStrictPositiveInteger } from "./lib/coerce/numbers.js";
export { normalizeAtHashSlug, normalizeHyphenSlug } from "./lib/coerce/slugs.js";
export * from "./lib/config-schema/channel.js";
export * from "./lib/config-schema/plugin.js";
export { generateSecureToken, generateSecureUuid } from "./lib/credentials/random.js";
export {
  DEFAULT_SECRET_FILE_MAX_BYTES,
  loadSecretFileSync,
  readSecretFileSync,
  type SecretFileReadOptions,
  type SecretFileReadResult,
  tryReadSecretFileSync,
} from "./lib/credentials/secret-file.js";
export { isSecretRef } from "./lib/credentials/secret-input.js";
export { defineChannelPluginEntry, defineSetupPluginEntry } from "./lib/entry/define-channel-entry.js";
export { definePluginEntry } from "./lib/entry/define-plugin-entry.js";
export { createSubsystemLogger } from "./lib/logging/subsystem-logger.js";
export { detectMime, loadOutboundMediaFromUrl } from "./lib/media/lazy.js";
export { getDefaultMediaLocalRoots } from "./lib/media/roots.js";
export {
  buildAgentSessionKey,
  type ChatType,
  type RoutePeer,
  resolveThreadSessionKeys,
} from "./lib/routing/session-keys.js";
export { addWildcardAllowFrom } from "./lib/setup/entries.js";
export { applyAccountNameToChannelSection, migrateBaseNameToDefaultAccount } from "./lib/setup/sections.js";
export { resolveGatewayPort } from "./lib/state/gateway-port.js";
export { parseOptionalDelimitedEntries } from "./lib/text/delimited.js";
export { enqueueKeyedTask, KeyedAsyncQueue } from "./lib/timing/keyed-queue.js";
export {
  createActionGate,
  jsonResult,
  optionalStringEnum,
  readNumberParam,
  readReactionParams,
  readStringArrayParam,
  readStringParam,
  stringEnum,
} from "./lib/tools/authoring.js";
export type * from "./lib/types/core.js";
export type * from "./lib/types/plugin.js";
export type * from "./lib/types/provider.js";
