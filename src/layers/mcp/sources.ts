import * as Effect from "effect/Effect";
import { type Diagnostic, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { secretsOf } from "../../domain/mcp/address.js";
import { type McpError, takenAbove } from "../../domain/mcp/errors.js";
import { nestingOf } from "../../domain/mcp/nesting.js";
import { requesterKey } from "../../domain/mcp/requester.js";
import type { LiveRoute, Route } from "../../domain/mcp/routes.js";
import { type DeclaredServer, type Endpoint, fromHome } from "../../domain/mcp/server.js";
import { type Fault, faultOf } from "../../domain/mcp/status.js";
import { plainLine } from "../../domain/text.js";
import type { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { McpCaller } from "../../services/mcp/mcp-connections.js";
import type { Plugins } from "../../services/plugins/plugins.js";
import { Environment } from "../../services/ports/environment.js";
import { McpClients } from "../../services/ports/mcp-clients.js";
import type { Connect } from "./link.js";
import type { Source } from "./pool.js";
import { makeAsk, makeFingerprint } from "./resolve.js";

const MAX_TROUBLED = 1_000;

export type SourceNeeds = Activity | Environment | HostConfig | McpClients | Plugins | Reporter;

interface Sources {
  /** Nothing for a scoped server and a caller who is nobody. */
  readonly of: (route: LiveRoute, caller: McpCaller) => Source | undefined;
  /** Whether the last try at connecting failed: anyone's to a static server, or this requester's to a scoped one. */
  readonly isTroubled: (route: LiveRoute, caller: McpCaller) => boolean;
  /** The last failure or loss of a connection, until its holder connects again. */
  readonly lastFault: (route: LiveRoute) => Fault | undefined;
  /** Drops what is known of the servers that are not among these. */
  readonly keepOnly: (routes: ReadonlyArray<LiveRoute>) => void;
}

const labelOf = ({ name }: DeclaredServer): string => `mcpServers(${name})`;

/** Where the two kinds of server differ: whose a connection is, where its address comes from, and who hears of a failure. */
export const makeSources = (routes: () => ReadonlyArray<Route>): Effect.Effect<Sources, never, SourceNeeds> =>
  Effect.gen(function* () {
    const clients = yield* McpClients;
    const config = yield* HostConfig;
    const { variables, configDir, resolvePath } = yield* Environment;
    const reporter = yield* Reporter;
    const ask = yield* makeAsk;
    const fingerprintOf = makeFingerprint();
    const nesting = nestingOf(config.file, variables);
    const troubled = new Map<LiveRoute, Set<string>>();
    const faults = new WeakMap<LiveRoute, { readonly who: string; readonly fault: Fault }>();
    const clock = yield* Effect.clock;
    const isCurrent = (route: LiveRoute): boolean => routes().includes(route);

    const connector =
      (
        { name: serverName, connectionTimeoutMs, requestTimeoutMs }: DeclaredServer,
        endpoint: Endpoint,
        onFailure: Source["onFailure"],
      ): Connect =>
      (listeners) => {
        const log = (message: string): void => reporter.log({ level: "debug", source: `mcp:${serverName}`, message });
        const apps = config.settings.mcp?.apps?.enabled === true;
        const hidden = Effect.acquireRelease(
          Effect.sync(() => reporter.concealWhile(secretsOf(endpoint))),
          (release) => Effect.sync(release),
        );
        const onLost = (why: McpError): void => {
          log(why.message);
          onFailure(why);
          listeners.onLost(why);
        };
        const options = { serverName, connectionTimeoutMs, requestTimeoutMs, apps, ...listeners, onLost };
        const placed = fromHome(endpoint, (path) => resolvePath(configDir, path));
        return Effect.zipRight(hidden, clients.connect(placed, { ...options, onLog: (line) => log(plainLine(line)) }));
      };

    const whose = (route: LiveRoute, { requester }: McpCaller): string =>
      route.kind === "scoped" && requester ? requesterKey(requester) : "";

    const note = (route: LiveRoute, who: string, failure: McpError | undefined): void => {
      const known = troubled.get(route) ?? new Set();
      if (!failure) known.delete(who);
      else if (known.size < MAX_TROUBLED) known.add(who);
      if (isCurrent(route)) troubled.set(route, known);
      if (!failure && faults.get(route)?.who === who) faults.delete(route);
      const registration = labelOf(route.server);
      const found: Diagnostic[] = failure ? [{ ...problemOf(failure), level: "warn", registration }] : [];
      // One requester's failure says nothing of the server's state.
      if (route.kind === "scoped") for (const diagnostic of found) reporter.incident(diagnostic);
      else reporter.revise((diagnostic) => diagnostic.registration === registration, found);
    };

    return {
      of: (route, caller) => {
        const { server } = route;
        const who = whose(route, caller);
        const onConnect = (failure?: McpError): void => note(route, who, failure);
        const onFailure = (failure: McpError): void => {
          const fault = faultOf(route, failure, clock.unsafeCurrentTimeMillis());
          if (fault) faults.set(route, { who, fault: { ...fault, message: reporter.redact(fault.message) } });
        };
        if (route.kind === "static") {
          const connect: Connect = (listeners) => {
            if (nesting.isAbove(server)) return takenAbove(server);
            const declared = routes().map((other) => other.server);
            return connector(server, nesting.handDown(route.endpoint, declared), onFailure)(listeners);
          };
          const resolve = Effect.succeed({ fingerprint: "", connect });
          return { route, holder: caller.sessionKey, resolve, onConnect, onFailure };
        }
        const { requester } = caller;
        if (!requester) return undefined;
        const resolve = Effect.suspend(() =>
          Effect.flatMap(
            ask(route, requester, () => isCurrent(route)),
            (address): Source["resolve"] => {
              if (!address) return Effect.succeed(undefined);
              secretsOf(address).forEach(reporter.conceal);
              // None of the declared headers go along: they would be a shared credential.
              const connect = connector(server, { ...server.wire, ...address }, onFailure);
              return Effect.map(fingerprintOf(address), (fingerprint) => ({ fingerprint, connect }));
            },
          ),
        );
        return { route, holder: who, resolve, onConnect, onFailure };
      },
      isTroubled: (route, caller) => troubled.get(route)?.has(whose(route, caller)) ?? false,
      lastFault: (route) => faults.get(route)?.fault,
      keepOnly: (live) => {
        for (const route of troubled.keys()) {
          if (live.includes(route)) continue;
          troubled.delete(route);
          reporter.revise(({ registration }) => registration === labelOf(route.server));
        }
      },
    };
  });
