export { clearAccountEntryFields } from "./lib/accounts/edits.js";
export * from "./lib/channel-plugin/session-route.js";
export { buildChannelConfigSchema } from "./lib/config-schema/channel.js";
export { createChannelConfigUiHints } from "./lib/config-schema/hints.js";
export { tryReadSecretFileSync } from "./lib/credentials/secret-file.js";
export { defineChannelPluginEntry, defineSetupPluginEntry } from "./lib/entry/define-channel-entry.js";
export { parseOptionalDelimitedEntries } from "./lib/text/delimited.js";
export type { ChannelConfigUiHint, ChannelPlugin, PluginRuntime } from "./lib/types/core.js";
export type { OpenClawConfig, OpenClawPluginApi, PluginCommandContext } from "./lib/types/plugin.js";
