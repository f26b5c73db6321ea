/** The writing half of `api.runtime.config`, for code that has no `api` at hand. */
import type { RuntimeEnv } from "../../domain/contract/channels.js";
import type { PluginRuntime } from "../../domain/contract/runtime.js";
import type { Awaitable, OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, isRecord } from "../../domain/data.js";
import { requireHost } from "./lib/require-host.js";

export type ConfigWriteAfterWrite = { mode: "auto" } | { mode: "restart" | "none"; reason: string };

type Config = PluginRuntime["config"];

export const mutateConfigFile: Config["mutateConfigFile"] = (params) =>
  requireHost("mutateConfigFile").runtime.config.mutateConfigFile(params);

export const replaceConfigFile: Config["replaceConfigFile"] = (params) =>
  requireHost("replaceConfigFile").runtime.config.replaceConfigFile(params);

/** Writes what `change` makes of the config. No other edit comes between the reading and the writing. */
export const updateConfig = async (
  change: (config: OpenClawConfig, context: { runtimeConfig: OpenClawConfig }) => Awaitable<OpenClawConfig>,
): Promise<OpenClawConfig> => {
  const { config } = requireHost("updateConfig").runtime;
  const mutate = async (draft: OpenClawConfig) => {
    const next = await change(copyData(draft), { runtimeConfig: config.current() });
    if (!isRecord(next)) throw new TypeError("updateConfig's function must return the next config.");
    for (const key of Object.keys(draft)) if (!Object.hasOwn(next, key)) delete draft[key];
    Object.assign(draft, next);
  };
  return (await config.mutateConfigFile({ mutate })).nextConfig;
};

export const logConfigUpdated = (
  runtime: Pick<RuntimeEnv, "log">,
  options: { path?: string; suffix?: string } = {},
): void =>
  runtime.log(["Saved the config", options.path && `in ${options.path}`, options.suffix].filter(Boolean).join(" "));
