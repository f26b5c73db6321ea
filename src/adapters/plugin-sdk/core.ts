/** The wide import. The narrow subpaths load less. */
import { functionsOf } from "./lib/root/late.js";

export { formatPairingApproveHint } from "./lib/access/pairing.js";
export {
  clearAccountEntryFields,
  deleteAccountFromConfigSection,
  setAccountEnabledInConfigSection,
} from "./lib/accounts/edits.js";
export * from "./lib/channel-plugin/compose.js";
export { getChatChannelMeta } from "./lib/channel-plugin/meta.js";
export * from "./lib/channel-plugin/session-route.js";
export * from "./lib/channel-plugin/target-schemas.js";
export { detectMime, loadOutboundMediaFromUrl } from "./lib/media/lazy.js";
export { getDefaultMediaLocalRoots } from "./lib/media/roots.js";
export * from "./lib/memory/context-engine.js";
export * from "./lib/root/basics.js";
export {
  buildAgentSessionKey,
  type ChatType,
  type RoutePeer,
  resolveThreadSessionKeys,
} from "./lib/routing/session-keys.js";
export { addWildcardAllowFrom } from "./lib/setup/entries.js";
export { applyAccountNameToChannelSection, migrateBaseNameToDefaultAccount } from "./lib/setup/sections.js";

export const { isTrustedProxyAddress, resolveClientIp } =
  functionsOf<typeof import("./lib/network/client-address.js")>("../network/client-address.js");
