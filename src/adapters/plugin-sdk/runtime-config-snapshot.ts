/** The reading half of `api.runtime.config`, for code that has no `api` at hand. */
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { sameData } from "../../domain/data.js";
import { standInConfig } from "./lib/entry/stand-in-config.js";
import { findHost } from "./lib/host.js";
import { requireHost } from "./lib/require-host.js";

export type { OpenClawConfig };

/** Outside a host it throws, except in a file that `loadBundledEntryExportSync` is loading, which gets the config file. */
export const getRuntimeConfig = (): OpenClawConfig =>
  getRuntimeConfigSnapshot() ?? standInConfig() ?? requireHost("getRuntimeConfig").runtime.config.current();

/** Null outside a host. */
export const getRuntimeConfigSnapshot = (): OpenClawConfig | null => findHost()?.runtime.config.current() ?? null;

/** Follows the host's config if that is what it is given. Any other config is the caller's own, and stays. */
export const createRuntimeConfigReader = (inputConfig: OpenClawConfig): (() => OpenClawConfig) => {
  const config = findHost()?.runtime.config;
  return config && sameData(inputConfig, config.current()) ? () => config.current() : () => inputConfig;
};

/** The running config stands in for the config that it was made from, and for no other. */
export const selectApplicableRuntimeConfig = (params: {
  inputConfig?: OpenClawConfig;
  runtimeConfig?: OpenClawConfig | null;
  runtimeSourceConfig?: OpenClawConfig | null;
}): OpenClawConfig | undefined => {
  const { inputConfig, runtimeConfig, runtimeSourceConfig } = params;
  const applies = !inputConfig || (runtimeSourceConfig && sameData(inputConfig, runtimeSourceConfig));
  return (applies && runtimeConfig) || inputConfig;
};

/** The config before its secrets were resolved. Plugins are only ever handed the resolved one, so there is none. */
export const getRuntimeConfigSourceSnapshot = (): OpenClawConfig | null => null;
