export { rejectNonPostWebhookRequest } from "./lib/webhooks/guards.js";
export { canonicalizeWebhookRouteKey, normalizeWebhookPath, resolveWebhookPath } from "./lib/webhooks/paths.js";
export { registerPluginHttpRoute } from "./lib/webhooks/routes.js";
export * from "./lib/webhooks/targets.js";
