/** The wide import for reading and writing config. The narrow subpaths load less. */
import type { ConfigWriteResult } from "../../domain/contract/runtime.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { requireHost } from "./lib/require-host.js";

export * from "./config-mutation.js";
export * from "./dangerous-name-runtime.js";

export { resolveChannelGroupPolicy, resolveChannelGroupRequireMention } from "./lib/access/groups.js";
export {
  GROUP_POLICY_BLOCKED_LABEL,
  resolveAllowlistProviderRuntimeGroupPolicy,
  resolveDefaultGroupPolicy,
  resolveOpenProviderRuntimeGroupPolicy,
  warnMissingProviderGroupPolicyFallbackOnce,
} from "./lib/access/runtime-group-policy.js";
export { resolveToolsBySender } from "./lib/access/scopes.js";
export type { DmPolicy, GroupPolicy } from "./lib/access/types.js";
export * from "./lib/credentials/configured.js";
export { coerceSecretRef } from "./lib/credentials/secret-input.js";

export {
  readSessionUpdatedAt,
  recordSessionMetaFromInbound,
  resolveStorePath,
  updateLastRoute,
} from "./lib/inbound/sessions.js";
export { resolveMarkdownTableMode } from "./lib/text/markdown/tables.js";
export type { ReplyToMode } from "./lib/types/channel.js";
export * from "./plugin-config-runtime.js";
export { getRuntimeConfig, getRuntimeConfigSnapshot } from "./runtime-config-snapshot.js";

/** @deprecated Use `getRuntimeConfig`. */
export const loadConfig = (): OpenClawConfig => requireHost("loadConfig").runtime.config.current();

/** @deprecated Use `replaceConfigFile`. */
export const writeConfigFile = (nextConfig: OpenClawConfig): Promise<ConfigWriteResult> =>
  requireHost("writeConfigFile").runtime.config.replaceConfigFile({ nextConfig });
