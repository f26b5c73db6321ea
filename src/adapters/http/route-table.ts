import * as Effect from "effect/Effect";
import { type Channel, channelsIn } from "../../domain/channels/registry.js";
import type { HttpHandler } from "../../domain/contract/routes.js";
import { about } from "../../domain/diagnostics/diagnostic.js";
import { type PlacedRoute, type ServedRoute, settleRoutes } from "../../domain/gateway/late-routes.js";
import { isCallback, type Match, makeMatcher } from "../../domain/gateway/routes.js";
import { channelsOf } from "../../domain/plugins/channels.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { ownedBy, registered } from "../../domain/registrations/registry.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";

/** What a request can be handed to. */
export type Target = Pick<ServedRoute, "owner" | "path"> & {
  readonly route: Pick<ServedRoute["route"], "handler" | "handleUpgrade">;
};

interface RouteTable {
  readonly match: (path: string) => Match<ServedRoute>;
  /** The handlers of `registerHttpHandler`, which are offered what no route takes. */
  readonly fallbacks: ReadonlyArray<Target>;
}

/** What a table is made from, beside its snapshot. The config decides which callbacks are open. */
interface Basis {
  readonly added: ReadonlyArray<PlacedRoute>;
  readonly revision: Revision;
}

/** Unlike a route's handler, one of these passes a request on unless it says that it took it. */
const asFallback = (owner: Owner, handler: HttpHandler): Target => ({
  owner,
  path: "*",
  route: { handler: async (request, response) => Boolean(await handler(request, response)) },
});

/** Gives the routes of the live plugins. The table is made again only after a change. */
export const makeRouteTable: Effect.Effect<() => RouteTable, never, HostConfig | LateRoutes | Plugins | Reporter> =
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const plugins = yield* Plugins;
    const lateRoutes = yield* LateRoutes;
    const { report } = yield* Reporter;
    // Weak, so that an idle gateway does not keep an old generation alive.
    const tables = new WeakMap<Snapshot, RouteTable & Basis>();

    /** Whether a channel of the route's own plugin lists it as a callback. One that throws opens nothing. */
    const isOpened = (route: ServedRoute, { registry }: Snapshot): boolean => {
      const { owner, path, key } = route;
      if (!isCallback(route, channelsOf(owner.manifest))) return false;
      const lists = ({ id, plugin }: Channel): boolean =>
        isCallback(route, [id]) &&
        owner
          .enter(() => plugin.gateway?.resolveGatewayAuthBypassPaths?.({ cfg: config.current() }) ?? [])
          .some((listed) => listed === path);
      let message = `${key} needs gateway auth, since its channel does not list it as a callback.`;
      try {
        if (channelsIn(ownedBy(registry, owner)).some(lists)) return true;
      } catch (thrown) {
        message = `${key} needs gateway auth, since listing its channel's callbacks failed: ${owner.explain(thrown).message}`;
      }
      const fix = "Have the channel's gateway.resolveGatewayAuthBypassPaths return that path.";
      report(about(owner, "warn", { code: "route_reserved", message, fix }));
      return false;
    };

    return () => {
      const snapshot = plugins.current();
      const added = lateRoutes.all();
      const { revision } = config;
      const known = tables.get(snapshot);
      if (known?.added === added && known.revision === revision) return known;
      const { served, refused } = settleRoutes(snapshot, added);
      for (const { owner, problem } of refused) report(about(owner, "error", problem, "registerPluginHttpRoute"));
      const fallbacks = registered(snapshot.registry, "registerHttpHandler").map(({ owner, args: [handler] }) =>
        asFallback(owner, handler),
      );
      const opened = served.filter((route) => isOpened(route, snapshot));
      const table = { added, revision, match: makeMatcher(served, opened), fallbacks };
      tables.set(snapshot, table);
      return table;
    };
  });
