import type { LateRoute } from "../../../../domain/contract/routes.js";
import { findHost } from "../host.js";
import { requireHost } from "../require-host.js";
import { normalizePluginHttpPath } from "./paths.js";

export interface RegisterPluginHttpRouteParams extends Omit<LateRoute, "path"> {
  path?: string | null;
  fallbackPath?: string | null;
  /** Otherwise a refusal is only logged. */
  throwOnFailure?: boolean;
  /** Named in what `log` is told. */
  accountId?: string;
  log?: (message: string) => void;
}

/** Serves a route until the function that it gives is called, or the plugin is reloaded or disabled. */
export const registerPluginHttpRoute = (params: RegisterPluginHttpRouteParams): (() => void) => {
  const host = requireHost("registerPluginHttpRoute");
  const path = normalizePluginHttpPath(params.path, params.fallbackPath) ?? "";
  try {
    // Plugins from before `auth` existed check their own requests.
    return host.addRoute({ ...params, path, auth: params.auth ?? "plugin" });
  } catch (error) {
    params.log?.(`${params.accountId ? `Account "${params.accountId}": ` : ""}${(error as Error).message}`);
    if (params.throwOnFailure) throw error;
    return () => {};
  }
};

/** For work that goes on after the answer. Call it while the request is being handled; drains then wait for it. */
export const runDetachedWebhookWork = <T>(run: () => Promise<T>): Promise<T> =>
  // A plugin's own unit tests have no host, and nothing to drain.
  findHost()?.detach(run) ?? Promise.resolve().then(run);
