import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import * as Effect from "effect/Effect";
import type { ServedRoute } from "../../domain/gateway/late-routes.js";
import type { RunOrigin } from "../../domain/plugins/owner.js";
import type { Channels } from "../../services/channels/channels.js";
import type { LateRoutes } from "../../services/gateway/late-routes.js";
import { Activity } from "../../services/host/activity.js";
import type { HostConfig } from "../../services/host/host-config.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { Replicas } from "../../services/host/replicas.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Telemetry } from "../../services/host/telemetry.js";
import { Plugins } from "../../services/plugins/plugins.js";
import type { Endpoints, Gatekeeper } from "./endpoints.js";
import { bearerOf } from "./gatekeeper.js";
import { notFound } from "./openai/lazy-routes.js";
import {
  RETRY_SOON,
  type Reply,
  refuseUpgrade,
  sendInstead,
  signInRefusal,
  statusReply,
  unavailable,
} from "./replies.js";
import { makeRouteCalls } from "./route-calls.js";
import { makeRouteTable, type Target } from "./route-table.js";

/** Whether the grants that a request has shown let it into a route without the secret. */
export type Pass = (route: ServedRoute) => boolean;

/** `path` is the request's target without its query. */
export interface PluginRoutes {
  /** Some handler would be offered it. */
  wants(path: string): boolean;
  /** One that no plugin takes goes to `otherwise`, if there is that. */
  request(
    path: string,
    request: IncomingMessage,
    response: ServerResponse,
    pass?: Pass,
    otherwise?: () => Promise<void>,
  ): Promise<void>;
  /** One that no plugin takes goes on to the host's own endpoints. */
  upgrade(path: string, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
}

/** How the search for a handler ended. A reply is the host's refusal. */
export type Ending = "taken" | "unclaimed" | Reply;

export type Serve = (path: string, request: IncomingMessage, response: ServerResponse, pass?: Pass) => Promise<Ending>;

interface Visit {
  readonly upgrade: boolean;
  /** The client has gone. */
  readonly stream: { readonly destroyed: boolean };
  readonly pass?: Pass;
  readonly offer: (target: Target, origin?: RunOrigin) => Promise<boolean>;
}

const GRANTED: RunOrigin = { isGranted: true };

export const makePluginRoutes = (
  gatekeeper: Gatekeeper,
  endpoints: Endpoints,
): Effect.Effect<
  PluginRoutes,
  never,
  Activity | Channels | HostConfig | LateRoutes | Lifecycle | Plugins | Replicas | Reporter | Telemetry
> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const lifecycle = yield* Lifecycle;
    const plugins = yield* Plugins;
    const currentTable = yield* makeRouteTable;
    const calls = yield* makeRouteCalls;

    /** Routes may change during any wait, so each step looks them up again, and judges auth by what it finds. */
    const dispatch = async (path: string, request: IncomingMessage, visit: Visit): Promise<Ending> => {
      const tried: Array<Target["route"]> = [];
      const isNext = ({ route }: Target): boolean =>
        !tried.includes(route) && (!visit.upgrade || !!route.handleUpgrade);
      while (!visit.stream.destroyed) {
        const { match, fallbacks } = currentTable();
        const { routes, guarded, isOpened } = match(path);
        const route = routes.find(isNext);
        const target = route ?? (isOpened ? undefined : fallbacks.find(isNext));
        // The host's own sockets sign in by themselves, and must not wait for a reload that is watched through them.
        if (!target && visit.upgrade && path === "/") return "unclaimed";
        const signIn = guarded ? gatekeeper.signIn(request, bearerOf(request)) : undefined;
        if (signIn?.ok === false) {
          // A grant stands in for a missing secret only, and each route in the chain is judged by itself.
          const isGranted = signIn.reason === "missing" && visit.pass && (route ? visit.pass(route) : tried.length > 0);
          if (!isGranted) return signInRefusal(signIn);
          if (!route) return "unclaimed";
        }

        const handover = plugins.handover(route?.owner.id);
        if (handover) {
          await Effect.runPromise(handover);
          continue;
        }
        const refusal = target || !visit.upgrade ? activity.refusal() : undefined;
        if (refusal) return unavailable(refusal);
        if (!target) return "unclaimed";
        tried.push(target.route);
        if (await visit.offer(target, signIn?.ok === false ? GRANTED : undefined)) break;
      }
      return "taken";
    };

    const serve: Serve = (path, request, response, pass) => {
      const offer: Visit["offer"] = (target, origin) => calls.request(target, request, response, origin);
      return dispatch(path, request, { upgrade: false, stream: response, pass, offer });
    };
    const relay = (yield* Replicas).isShared
      ? yield* (yield* Effect.promise(() => import("./webhook-relay.js"))).makeWebhookRelay(serve)
      : undefined;

    return {
      wants: (path) => {
        const { match, fallbacks } = currentTable();
        return fallbacks.length > 0 || match(path).routes.length > 0;
      },
      request: async (path, request, response, pass, otherwise) => {
        let ending = await serve(path, request, response, pass);
        if (ending === "unclaimed" && otherwise) return otherwise();
        if (ending === "unclaimed" && relay) ending = await relay(path, request, response);
        if (ending === "taken") return;
        // A service that is still starting may yet add the route.
        const unclaimed = lifecycle.isStarted() ? notFound(path) : statusReply(503, RETRY_SOON);
        sendInstead(response, ending === "unclaimed" ? unclaimed : ending);
      },
      upgrade: async (path, request, socket, head) => {
        const offer = (target: Target): Promise<boolean> => calls.upgrade(target, request, socket, head);
        const ending = await dispatch(path, request, { upgrade: true, stream: socket, offer });
        if (ending === "unclaimed") endpoints.upgrade(request, socket, head);
        else if (ending !== "taken") refuseUpgrade(socket, ending);
      },
    };
  });
