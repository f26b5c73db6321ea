export { resolveAcceptedBrowserOrigin } from "./lib/network/browser-origin.js";
export {
  installRequestBodyLimitGuard,
  isRequestBodyLimitError,
  readJsonBodyWithLimit,
  readRequestBodyWithLimit,
  requestBodyErrorToText,
} from "./lib/webhooks/body.js";
export { runHttpConnectionRequest, sendHttpRequestRejection } from "./lib/webhooks/connection.js";
export {
  createWebhookInFlightLimiter,
  WEBHOOK_IN_FLIGHT_DEFAULTS,
  type WebhookInFlightLimiter,
} from "./lib/webhooks/counters.js";
export {
  applyBasicWebhookRequestGuards,
  beginWebhookRequestPipelineOrReject,
  isJsonContentType,
  readJsonWebhookBodyOrReject,
  readWebhookBodyOrReject,
  WEBHOOK_BODY_READ_DEFAULTS,
  type WebhookBodyReadProfile,
} from "./lib/webhooks/guards.js";
export { runDetachedWebhookWork } from "./lib/webhooks/routes.js";
