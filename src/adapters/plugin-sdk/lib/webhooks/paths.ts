import { routeKey } from "../../../../domain/gateway/paths.js";

/** With a leading slash. Nothing, if both are blank. */
export const normalizePluginHttpPath = (path?: string | null, fallback?: string | null): string | null =>
  (path?.trim() || fallback?.trim())?.replace(/^(?=[^/])/, "/") || null;

/** With a leading slash, and without one trailing slash. */
export const normalizeWebhookPath = (raw: string): string =>
  normalizePluginHttpPath(raw)?.replace(/(?<=.)\/$/, "") ?? "/";

/** Equal for the paths that the gateway takes for one route. */
export const canonicalizeWebhookRouteKey = (raw: string): string =>
  new URL(routeKey(raw), "http://localhost").pathname.toLowerCase();

/** The path that is given, else the URL's, else the default. A URL that cannot be read gives nothing. */
export const resolveWebhookPath = (params: {
  webhookPath?: string;
  webhookUrl?: string;
  defaultPath?: string | null;
}): string | null => {
  const { webhookPath, webhookUrl } = params;
  if (webhookPath?.trim()) return normalizeWebhookPath(webhookPath);
  if (!webhookUrl?.trim()) return params.defaultPath ?? null;
  return URL.canParse(webhookUrl) ? normalizeWebhookPath(new URL(webhookUrl).pathname) : null;
};
