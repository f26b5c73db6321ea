import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { mcpError } from "../../domain/mcp/errors.js";
import { problemWith, type Route } from "../../domain/mcp/routes.js";
import { type McpServerStatus, statusOf } from "../../domain/mcp/status.js";
import { type ViewRef, viewIn, wantsViews } from "../../domain/mcp/views.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { McpServers } from "../../services/mcp/mcp-servers.js";
import { Plugins } from "../../services/plugins/plugins.js";

export const mcpServersLayer: Layer.Layer<McpServers, never, Activity | HostConfig | McpConnections | Plugins> =
  Layer.effect(
    McpServers,
    Effect.gen(function* () {
      const activity = yield* Activity;
      const config = yield* HostConfig;
      const mcp = yield* McpConnections;
      const plugins = yield* Plugins;
      const mainSession = (): string => `agent:${config.roster.defaultId}:main`;

      /** A waiting plugin may be a server's resolver. */
      const routes = Effect.map(plugins.ensure({ for: "tool-list" }), mcp.routes);

      const probe = (route: Route): Effect.Effect<McpServerStatus> =>
        route.kind === "static"
          ? Effect.match(mcp.specs(route, { sessionKey: mainSession() }), {
              onFailure: (error) => statusOf(route, { error: problemOf(error) }),
              onSuccess: (specs) => statusOf(route, { tools: specs.map(({ name }) => name) }),
            })
          : Effect.succeed(statusOf(route, { error: problemWith(route) }));

      const check = Effect.fnUntraced(function* (name: string) {
        const route = (yield* routes).find(({ server }) => server.name === name);
        return route && (yield* Effect.map(probe(route), () => mcp.report(route)));
      });

      const readView = Effect.fnUntraced(function* ({ serverName, uiResourceUri: uri, originSessionKey }: ViewRef) {
        const unavailable = (why: string) =>
          mcpError({ name: serverName }, "mcp_view_unavailable", why, "Pass the mcpApp of a tool's result.");
        const route = (yield* routes).find(({ server }) => server.name === serverName);
        if (route?.kind !== "static" || !wantsViews(config.settings)) return yield* unavailable("has no views");
        const caller = { sessionKey: originSessionKey ?? mainSession() };
        // Else this would read any of the server's resources, whatever its tool filter says.
        const isOffered = (yield* mcp.specs(route, caller)).some(({ uiResourceUri }) => uiResourceUri === uri);
        if (!isOffered) return yield* unavailable("has no tool with this view");
        const view = viewIn(yield* mcp.request(route, caller, { method: "resources/read", params: { uri } }));
        return view ?? (yield* unavailable("gave a view that is not an MCP App's HTML of up to 2 MiB"));
      });

      return {
        list: activity.admit(Effect.flatMap(routes, (all) => Effect.forEach(all, probe, { concurrency: "unbounded" }))),
        reports: activity.admit(Effect.map(routes, (all) => all.map(mcp.report))),
        check: (name) => activity.admit(check(name)),
        readView: (view) => activity.admit(readView(view)),
      };
    }),
  );
