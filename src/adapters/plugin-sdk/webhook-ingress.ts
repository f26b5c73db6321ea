export { resolveRequestClientIp } from "./lib/network/client-address.js";
export * from "./lib/webhooks/auth-limiter.js";
export {
  DEFAULT_WEBHOOK_MAX_BODY_BYTES,
  isRequestBodyLimitError,
  rawDataToString,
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
  WEBHOOK_BODY_READ_DEFAULTS,
  type WebhookBodyReadProfile,
} from "./lib/webhooks/guards.js";
export * from "./lib/webhooks/paths.js";
export { registerPluginHttpRoute } from "./lib/webhooks/routes.js";
export * from "./lib/webhooks/targets.js";
