/** `api.runtime.config`, for code that has no `api` at hand. */
import type { ConfigWriteResult, PluginRuntime } from "../../domain/contract/runtime.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { requireHost } from "./lib/require-host.js";

export * from "./plugin-config-runtime.js";

type Config = PluginRuntime["config"];

const configFor = (symbol: string): Config => requireHost(symbol).runtime.config;

export const getRuntimeConfig: Config["current"] = () => configFor("getRuntimeConfig").current();

export const mutateConfigFile: Config["mutateConfigFile"] = (params) =>
  configFor("mutateConfigFile").mutateConfigFile(params);

export const replaceConfigFile: Config["replaceConfigFile"] = (params) =>
  configFor("replaceConfigFile").replaceConfigFile(params);

/** @deprecated Use `getRuntimeConfig`. */
export const loadConfig: Config["current"] = () => configFor("loadConfig").current();

/** @deprecated Use `replaceConfigFile`. */
export const writeConfigFile = (nextConfig: OpenClawConfig): Promise<ConfigWriteResult> =>
  configFor("writeConfigFile").replaceConfigFile({ nextConfig });
