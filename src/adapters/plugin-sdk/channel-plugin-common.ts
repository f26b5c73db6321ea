export { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "./account-id.js";
export { formatPairingApproveHint, PAIRING_APPROVED_MESSAGE } from "./lib/access/pairing.js";
export {
  clearAccountEntryFields,
  deleteAccountFromConfigSection,
  setAccountEnabledInConfigSection,
} from "./lib/accounts/edits.js";
export { getChatChannelMeta } from "./lib/channel-plugin/meta.js";
export { buildChannelConfigSchema } from "./lib/config-schema/channel.js";
export { emptyPluginConfigSchema } from "./lib/config-schema/plugin.js";
export { applyAccountNameToChannelSection, migrateBaseNameToDefaultAccount } from "./lib/setup/sections.js";
export type { ChannelMessageActionContext, ChannelPlugin, PluginRuntime } from "./lib/types/core.js";
export type { OpenClawPluginApi } from "./lib/types/plugin.js";
