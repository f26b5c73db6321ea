import * as Effect from "effect/Effect";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import { secretsOf } from "../../domain/mcp/address.js";
import { declaredServers } from "../../domain/mcp/declared.js";
import { isLive, type LiveRoute, mismatchesIn, NO_ROUTING, type Route, routingOf } from "../../domain/mcp/routes.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";

interface Directory {
  /** Every declared server, as the plugins stand at this moment. */
  readonly routes: () => ReadonlyArray<Route>;
  /**
   * Takes the declarations from the config and the catalog. A reload does this last: a new server would be taken for a
   * static one while its resolver's plugin was still loading.
   */
  readonly reread: () => void;
}

export type DirectoryNeeds = HostConfig | PluginCatalog | Plugins | Reporter;

/** `onChange` hears of new routes before any caller does. */
export const makeDirectory = (
  onChange: (live: ReadonlyArray<LiveRoute>) => void,
): Effect.Effect<Directory, never, DirectoryNeeds> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const catalog = yield* PluginCatalog;
    const plugins = yield* Plugins;
    const reporter = yield* Reporter;
    let declared: ReturnType<typeof declaredServers> = { servers: [], diagnostics: [] };
    let routing = NO_ROUTING;
    let seen: Snapshot | undefined;
    let told = new Set<string>();

    const tell = (found: ReadonlyArray<Diagnostic>): void => {
      const stale = told;
      told = new Set(found.map(({ message }) => reporter.redact(message)));
      if (stale.size + told.size > 0) reporter.revise(({ message }) => stale.has(message), found);
    };

    const routes = (): ReadonlyArray<Route> => {
      if (seen !== plugins.current()) {
        seen = plugins.current();
        routing = routingOf(declared.servers, seen, routing);
        tell([...declared.diagnostics, ...mismatchesIn(routing.routes, seen.registry)]);
        onChange(routing.routes.filter(isLive));
      }
      return routing.routes;
    };

    return {
      routes,
      reread: () => {
        // What the old declarations have met since they were last looked at counts too.
        routing = routingOf(declared.servers, plugins.current(), routing);
        const enabled = catalog.plugins.filter(({ enablement }) => enablement.enabled);
        declared = declaredServers(config.settings, enabled);
        for (const { endpoint } of declared.servers) if (endpoint) secretsOf(endpoint).forEach(reporter.conceal);
        seen = undefined;
        routes();
      },
    };
  });
