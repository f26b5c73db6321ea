import * as Effect from "effect/Effect";
import type { HttpHandler } from "../../domain/contract/routes.js";
import { about } from "../../domain/diagnostics/diagnostic.js";
import { type PlacedRoute, type ServedRoute, settleRoutes } from "../../domain/gateway/late-routes.js";
import { type Match, makeMatcher } from "../../domain/gateway/routes.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";

/** What a request can be handed to. */
export type Target = Pick<ServedRoute, "owner" | "path"> & {
  readonly route: Pick<ServedRoute["route"], "handler" | "handleUpgrade">;
};

export interface RouteTable {
  readonly match: (path: string) => Match<ServedRoute>;
  /** The handlers of `registerHttpHandler`, which are offered what no route takes. */
  readonly fallbacks: ReadonlyArray<Target>;
}

/** Unlike a route's handler, one of these passes a request on unless it says that it took it. */
const asFallback = (owner: Owner, handler: HttpHandler): Target => ({
  owner,
  path: "*",
  route: { handler: async (request, response) => Boolean(await handler(request, response)) },
});

/** Gives the routes of the live plugins. The table is made again only after a change. */
export const makeRouteTable: Effect.Effect<() => RouteTable, never, LateRoutes | Plugins | Reporter> = Effect.gen(
  function* () {
    const plugins = yield* Plugins;
    const lateRoutes = yield* LateRoutes;
    const { report } = yield* Reporter;
    // Weak, so that an idle gateway does not keep an old generation alive.
    const tables = new WeakMap<Snapshot, RouteTable & { readonly added: ReadonlyArray<PlacedRoute> }>();

    return () => {
      const snapshot = plugins.current();
      const added = lateRoutes.all();
      const known = tables.get(snapshot);
      if (known?.added === added) return known;
      const { served, refused } = settleRoutes(snapshot, added);
      for (const { owner, problem } of refused) report(about(owner, "error", problem, "registerPluginHttpRoute"));
      const fallbacks = registered(snapshot.registry, "registerHttpHandler").map(({ owner, args: [handler] }) =>
        asFallback(owner, handler),
      );
      const table = { added, match: makeMatcher(served), fallbacks };
      tables.set(snapshot, table);
      return table;
    };
  },
);
