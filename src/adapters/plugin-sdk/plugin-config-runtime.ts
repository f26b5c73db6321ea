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

const isPlain = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

const isSafe = ([key]: [string, unknown]): boolean => !["__proto__", "constructor", "prototype"].includes(key);

/** Merges plain objects at every depth. Anything else is replaced, `null` included. */
export const mergeDeep = (
  base: unknown,
  override: unknown,
  options: { arrays?: "replace" | "concat"; undefinedValues?: "skip" | "replace" } = {},
): unknown => {
  if (override === undefined && options.undefinedValues !== "replace") return base;
  if (Array.isArray(base) && Array.isArray(override) && options.arrays === "concat") return [...base, ...override];
  if (!isPlain(override)) return override;
  const kept = Object.entries(isPlain(base) ? base : {}).filter(isSafe);
  const merged = new Map(kept.map(([key, value]) => [key, mergeDeep(undefined, value, options)]));
  for (const [key, value] of Object.entries(override).filter(isSafe)) {
    if (value !== undefined || options.undefinedValues === "replace") {
      merged.set(key, mergeDeep(merged.get(key), value, options));
    }
  }
  return Object.fromEntries(merged);
};
