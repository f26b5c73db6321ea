/** The root import, which OpenClaw had up to 2026.7. Older plugins take everything from here. */

export type { CliBackendPlugin } from "../../domain/contract/agent-runtimes.js";
export type { ChannelConfigSchema } from "../../domain/contract/channels.js";
export type {
  OpenClawConfig as ClawdbotConfig,
  OpenClawConfig as MoltbotConfig,
  SecretInput,
  SecretRef,
} from "../../domain/contract/values.js";
export { normalizeOptionalAccountId } from "./account-id.js";
export { readBooleanParam } from "./boolean-param.js";
export { extractErrorCode, formatErrorMessage } from "./error-runtime.js";
export { readJsonFileWithFallback, writeJsonFileAtomically } from "./json-store.js";
export { clampNumber as clamp } from "./lib/coerce/bounds.js";
export {
  hasConfiguredSecretInput,
  normalizeResolvedSecretInputString,
  normalizeSecretInputString,
} from "./lib/credentials/secret-input.js";
export { getFileExtension } from "./lib/media/kinds.js";
export * from "./lib/memory/context-engine.js";
export * from "./lib/root/basics.js";
export * from "./lib/root/channel-helpers.js";
export { escapeRegExp } from "./lib/text/escape.js";
export { safeParseJson } from "./lib/text/json.js";
export { sleep } from "./lib/timing/wait.js";
export {
  DEFAULT_WEBHOOK_BODY_TIMEOUT_MS,
  DEFAULT_WEBHOOK_MAX_BODY_BYTES,
  installRequestBodyLimitGuard,
  isRequestBodyLimitError,
  RequestBodyLimitError,
  rawDataToString,
  readJsonBodyWithLimit,
  readRequestBodyWithLimit,
  requestBodyErrorToText,
} from "./lib/webhooks/body.js";
export * from "./lib/webhooks/counters.js";
export {
  applyBasicWebhookRequestGuards,
  beginWebhookRequestPipelineOrReject,
  isJsonContentType,
  readJsonWebhookBodyOrReject,
  readWebhookBodyOrReject,
  rejectNonPostWebhookRequest,
  WEBHOOK_BODY_READ_DEFAULTS,
  type WebhookBodyReadProfile,
} from "./lib/webhooks/guards.js";
export { normalizePluginHttpPath, normalizeWebhookPath, resolveWebhookPath } from "./lib/webhooks/paths.js";
export { registerPluginHttpRoute } from "./lib/webhooks/routes.js";
export * from "./lib/webhooks/targets.js";
export { createPluginRuntimeStore } from "./runtime-store.js";
export { buildRandomTempFilePath, resolvePreferredOpenClawTmpDir, withTempDownloadPath } from "./temp-path.js";
