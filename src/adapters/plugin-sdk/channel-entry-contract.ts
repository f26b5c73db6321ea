export * from "./lib/entry/define-bundled-entry.js";
export { loadBundledEntryExportSync } from "./lib/entry/facade.js";
export type {
  AnyAgentTool,
  OpenClawPluginApi,
  OpenClawPluginCommandDefinition,
  PluginCommandContext,
} from "./plugin-entry.js";
