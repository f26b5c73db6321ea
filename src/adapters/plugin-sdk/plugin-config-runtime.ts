import type { OpenClawConfig } from "../../domain/contract/values.js";
import { getIn } from "../../domain/data.js";
import { asOptionalRecord } from "./lib/coerce/records.js";

export type { OpenClawConfig };

type PluginConfig = Record<string, unknown> | undefined;

/** `plugins.entries.<pluginId>.config`. */
export const resolvePluginConfigObject = (config: OpenClawConfig | undefined, pluginId: string): PluginConfig =>
  asOptionalRecord(getIn(config, ["plugins", "entries", pluginId, "config"]));

/** What was there at start-up counts only when there is no way to load the present config. */
export const resolveLivePluginConfigObject = (
  loadConfig: (() => OpenClawConfig | undefined) | undefined,
  pluginId: string,
  startupPluginConfig?: PluginConfig,
): PluginConfig => (loadConfig ? resolvePluginConfigObject(loadConfig(), pluginId) : startupPluginConfig);

export const requireRuntimeConfig = (config: OpenClawConfig, context: string): OpenClawConfig => {
  if (!config) throw new Error(`${context} was given no config. Pass it api.runtime.config.current().`);
  return config;
};
