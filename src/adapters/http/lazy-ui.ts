import type { IncomingMessage, ServerResponse } from "node:http";
import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import { once } from "../../domain/once.js";
import { baseOf, OWN_FOLDER } from "../../domain/ui/settings.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Gatekeeper } from "./endpoints.js";
import { takeGrants } from "./grant-cookies.js";
import type { PluginRoutes } from "./plugin-routes.js";
import type { TabListNeeds } from "./tab-list.js";

/**
 * Shares out what is not the host's between the Control UI and plugins. The UI's code is loaded by the first request
 * for it. `path` is the request's target without its query.
 */
export const makeLazyUi = (
  gatekeeper: Gatekeeper,
  plugins: PluginRoutes,
): Effect.Effect<
  (path: string, request: IncomingMessage, response: ServerResponse) => Promise<void>,
  never,
  HostConfig | TabListNeeds
> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const runSync = Runtime.runSync(yield* Effect.runtime<HostConfig | TabListNeeds>());
    let isAskedFor = false;
    const loaded = once(async () => {
      isAskedFor = true;
      return runSync((await import("../ui/server.js")).makeUiServer(gatekeeper));
    });

    return (path, request, response) => {
      const values = takeGrants(request);
      const base = baseOf(config.settings.gateway?.controlUi);
      if (base === undefined) return plugins.request(path, request, response);
      const own = path.startsWith(base) ? path.slice(base.length) : undefined;
      // The root is the page's only by default, so a plugin that wants it is asked first.
      const isShared = path === "/" && own === "/" && plugins.wants(path);
      const isOwn = own === "" || own === "/" || own?.startsWith(OWN_FOLDER);
      if (own !== undefined && isOwn && !isShared) return loaded().then((ui) => ui.serve(own, request, response));

      const otherwise = isShared ? async () => (await loaded()).serve(path, request, response) : undefined;
      // A gateway that has not loaded the UI has given out no grant.
      if (!values || !isAskedFor) return plugins.request(path, request, response, undefined, otherwise);
      return loaded().then(async (ui) => {
        const pass = ui.passFor(path, values, request, response);
        if (pass !== "answered") await plugins.request(path, request, response, pass, otherwise);
      });
    };
  });
