export { enableAndAllowPlugin as enablePluginInConfig } from "./lib/web/enable-plugin.js";
export type { WebFetchProviderPlugin } from "./lib/web/types.js";
