import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { limitsOf } from "../../domain/mcp/cache.js";
import { REVALIDATE_MS } from "../../domain/mcp/connection.js";
import { McpError, notConnected, withdrawn } from "../../domain/mcp/errors.js";
import { progressAsResult, toolResultOf } from "../../domain/mcp/results.js";
import { isLive, type LiveRoute, routeFor } from "../../domain/mcp/routes.js";
import { reportOf } from "../../domain/mcp/status.js";
import { type McpToolSpec, requestOf } from "../../domain/mcp/tools.js";
import { wantsViews, withView } from "../../domain/mcp/views.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { type McpCaller, McpConnections, type McpTool } from "../../services/mcp/mcp-connections.js";
import type { Fork } from "../bridge/waits.js";
import { type DirectoryNeeds, makeDirectory } from "./directory.js";
import type { Open } from "./link.js";
import { Pool, type Source } from "./pool.js";
import { makeSources, type SourceNeeds } from "./sources.js";

/** How long a list waits for a server that failed last time. The attempt goes on, for the next list. */
const PATIENCE_MS = 1_000;

export const mcpConnectionsLayer: Layer.Layer<McpConnections, never, DirectoryNeeds | SourceNeeds> = Layer.scoped(
  McpConnections,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const { redact } = yield* Reporter;
    const clock = yield* Effect.clock;
    const runtime = yield* Effect.runtime<never>();
    const fork: Fork = (effect) => Runtime.runFork(runtime)(Effect.interruptible(effect));
    const pools = {
      static: new Pool(clock, fork, Infinity, () => limitsOf(config.settings, "static")),
      scoped: new Pool(clock, fork, REVALIDATE_MS, () => limitsOf(config.settings, "scoped")),
    };
    const sources = yield* makeSources(() => directory.routes());
    const directory = yield* makeDirectory((live) => {
      for (const pool of Object.values(pools)) pool.retire(({ route }) => !live.includes(route), "drain");
      sources.keepOnly(live);
    });
    let isClosed = false;
    directory.reread();
    yield* Effect.addFinalizer(() => {
      isClosed = true;
      return Effect.zipRight(pools.static.close(), pools.scoped.close());
    });

    /** A server that has changed its kind since the caller chose it is not the one that they chose. */
    const use = <A>(
      { kind, server }: LiveRoute,
      caller: McpCaller,
      work: (open: Open) => Effect.Effect<A, McpError>,
      callFollows = false,
    ): Effect.Effect<A, McpError> => {
      const locate = (): Either.Either<Source, McpError> => {
        const route = directory.routes().find((now) => now.server.name === server.name);
        if (route?.kind !== kind || isClosed) return Either.left(withdrawn(server));
        return Either.fromNullable(sources.of(route, caller), () => notConnected(server));
      };
      return Effect.mapError(
        pools[kind].use(locate, work, callFollows),
        (error) => new McpError({ ...problemOf(error), message: redact(error.message), serverName: server.name }),
      );
    };

    const toolOf = (route: LiveRoute, caller: McpCaller, spec: McpToolSpec): McpTool => ({
      name: spec.name,
      label: spec.label,
      description: spec.description,
      parameters: spec.parameters,
      serverName: spec.serverName,
      execute: async (toolCallId, args, signal, onUpdate) => {
        const call = use(route, caller, ({ request }) =>
          request(requestOf(spec, args), onUpdate && ((progress) => onUpdate(progressAsResult(progress)))),
        );
        const exit = await Runtime.runPromiseExit(runtime)(Effect.interruptible(call), { signal });
        if (Exit.isFailure(exit)) throw Cause.squash(exit.cause);
        const result = toolResultOf(spec, exit.value);
        // A view outlives the run, and whoever opens it is not known to be the requester.
        const hasViews = route.kind === "static" && wantsViews(config.settings);
        return hasViews ? withView(result, spec, toolCallId, caller.sessionKey) : result;
      },
    });

    const specsOf = (route: LiveRoute, caller: McpCaller) => use(route, caller, ({ specs }) => specs);

    const toolsOf = (route: LiveRoute, caller: McpCaller): Effect.Effect<ReadonlyArray<McpTool>> => {
      const specs = specsOf(route, caller);
      return Effect.match(sources.isTroubled(route, caller) ? Effect.timeout(specs, PATIENCE_MS) : specs, {
        onFailure: () => [],
        onSuccess: (found) => found.map((spec) => toolOf(route, caller, spec)),
      });
    };

    return {
      routes: directory.routes,
      report: (route) =>
        isLive(route) ? reportOf(route, pools[route.kind].held(route), sources.lastFault(route)) : reportOf(route, []),
      tools: (caller, wanted) =>
        Effect.suspend(() => {
          const routes = directory.routes().filter(isLive).filter(wanted);
          const lists = Effect.forEach(routes, (route) => toolsOf(route, caller), { concurrency: "unbounded" });
          return Effect.map(lists, (found) => found.flat());
        }),
      find: (caller, name) =>
        Effect.suspend(() => {
          const route = routeFor(directory.routes(), name);
          if (!route || !isLive(route)) return Effect.succeed(undefined);
          return Effect.map(
            use(route, caller, ({ specs }) => specs, true),
            (specs) => {
              const spec = specs.find((other) => other.name.toLowerCase() === name.toLowerCase());
              return spec && toolOf(route, caller, spec);
            },
          );
        }),
      specs: specsOf,
      request: (route, caller, asked) => use(route, caller, ({ request }) => request(asked)),
      endSession: (sessionKey) =>
        Effect.suspend(() => pools.static.retire(({ holder }) => holder === sessionKey, "cut")),
      followConfig: Effect.sync(() => {
        directory.reread();
        for (const pool of Object.values(pools)) pool.balance();
      }),
    };
  }),
);
