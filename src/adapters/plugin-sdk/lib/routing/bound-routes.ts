/**
 * OpenClaw can tie a conversation to an ACP session or to a subagent's. Chela makes neither kind of binding, so a route
 * stays as it is. A conversation that is bound to a plugin is turned aside later, when its message is dispatched.
 */
import type { Open } from "../../../../domain/contract/values.js";

export const resolveConfiguredBindingRoute = <Route>({ route }: Open<{ route: Route }>) => ({
  bindingResolution: null,
  route,
});

export const resolveRuntimeConversationBindingRoute = <Route>({ route }: Open<{ route: Route }>) => ({
  bindingRecord: null,
  route,
});

export const ensureConfiguredBindingRouteReady = async (
  params: Open<{ bindingResolution: unknown }>,
): Promise<{ ok: true } | { ok: false; error: string }> =>
  params.bindingResolution
    ? { ok: false, error: "Chela has no ACP sessions to bind a conversation to." }
    : { ok: true };
