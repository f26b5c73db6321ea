/** The wide import for reading and writing config. The narrow subpaths load less. */
import type { ConfigWriteResult } from "../../domain/contract/runtime.js";
import type { AgentSessionRuntime } from "../../domain/contract/runtime-sessions.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { requireHost } from "./lib/require-host.js";

export { resolveToolsBySender } from "../../domain/messaging/group-scopes.js";
export { resolveChannelGroupPolicy, resolveChannelGroupRequireMention } from "../../domain/messaging/groups.js";
export * from "./config-mutation.js";
export {
  GROUP_POLICY_BLOCKED_LABEL,
  resolveAllowlistProviderRuntimeGroupPolicy,
  resolveDefaultGroupPolicy,
  resolveOpenProviderRuntimeGroupPolicy,
  warnMissingProviderGroupPolicyFallbackOnce,
} from "./lib/access/runtime-group-policy.js";
export type { DmPolicy, GroupPolicy } from "./lib/access/types.js";
export * from "./lib/accounts/channel-settings.js";
export * from "./lib/accounts/name-matching.js";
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

type SessionMethod =
  "getSessionEntry" | "listSessionEntries" | "patchSessionEntry" | "updateSessionStoreEntry" | "upsertSessionEntry";

/** The method of `api.runtime.agent.session` that has this name. */
const ofSessions = <Name extends SessionMethod>(name: Name) =>
  ((params: never) => requireHost(name).runtime.agent.session[name](params)) as AgentSessionRuntime[Name];

export const getSessionEntry = ofSessions("getSessionEntry");
export const listSessionEntries = ofSessions("listSessionEntries");
export const patchSessionEntry = ofSessions("patchSessionEntry");
export const updateSessionStoreEntry = ofSessions("updateSessionStoreEntry");
export const upsertSessionEntry = ofSessions("upsertSessionEntry");

/** @deprecated Use `getRuntimeConfig`. */
export const loadConfig = (): OpenClawConfig => requireHost("loadConfig").runtime.config.current();

/** @deprecated Use `replaceConfigFile`. */
export const writeConfigFile = (nextConfig: OpenClawConfig): Promise<ConfigWriteResult> =>
  requireHost("writeConfigFile").runtime.config.replaceConfigFile({ nextConfig });
