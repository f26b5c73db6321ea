export {
  buildJsonPluginConfigSchema,
  buildPluginConfigSchema,
  emptyPluginConfigSchema,
} from "./lib/config-schema/plugin.js";
export { definePluginEntry } from "./lib/entry/define-plugin-entry.js";
export type * from "./lib/types/plugin.js";
export type * from "./lib/types/provider.js";
export { WorkerProviderError } from "./lib/workers/worker-provider-error.js";
