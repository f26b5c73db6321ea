/** The wide import for reading and writing config. The narrow subpaths load less. */
import type { ConfigWriteResult } from "../../domain/contract/runtime.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { requireHost } from "./lib/require-host.js";

export * from "./config-mutation.js";
export * from "./dangerous-name-runtime.js";
export * from "./lib/credentials/configured.js";
export { coerceSecretRef } from "./lib/credentials/secret-input.js";
export * from "./plugin-config-runtime.js";
export { getRuntimeConfig, getRuntimeConfigSnapshot } from "./runtime-config-snapshot.js";

/** @deprecated Use `getRuntimeConfig`. */
export const loadConfig = (): OpenClawConfig => requireHost("loadConfig").runtime.config.current();

/** @deprecated Use `replaceConfigFile`. */
export const writeConfigFile = (nextConfig: OpenClawConfig): Promise<ConfigWriteResult> =>
  requireHost("writeConfigFile").runtime.config.replaceConfigFile({ nextConfig });
