export { DEFAULT_ACCOUNT_ID, normalizeAccountId } from "./account-id.js";
export {
  clearAccountEntryFields,
  deleteAccountFromConfigSection,
  setAccountEnabledInConfigSection,
} from "./lib/accounts/edits.js";
export { buildChannelConfigSchema } from "./lib/config-schema/channel.js";
export { emptyPluginConfigSchema } from "./lib/config-schema/plugin.js";
export type { ChannelPlugin, PluginRuntime } from "./lib/types/core.js";
export type { OpenClawPluginApi } from "./lib/types/plugin.js";
