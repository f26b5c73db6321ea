/** How a channel reaches what other plugins have registered. */
export type {
  PluginConversationBinding,
  PluginConversationBindingRequestParams,
  PluginConversationBindingRequestResult,
} from "../../domain/contract/conversations.js";
export * from "./lib/plugin-runtime/commands.js";
export * from "./lib/plugin-runtime/guidance.js";
export * from "./lib/plugin-runtime/hook-runner.js";
export * from "./lib/plugin-runtime/interactive.js";
export type { PluginRuntime } from "./lib/types/core.js";
export type { OpenClawPluginApi } from "./lib/types/plugin.js";
export { normalizePluginHttpPath, registerPluginHttpRoute } from "./webhook-ingress.js";
