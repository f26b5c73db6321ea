export { normalizeWebhookPath, resolveWebhookPath } from "./lib/webhooks/paths.js";
