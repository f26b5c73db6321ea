import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import * as Effect from "effect/Effect";
import type { LateRoutes } from "../../services/gateway/late-routes.js";
import { Activity } from "../../services/host/activity.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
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

/** `path` is the request's target without its query. */
export interface PluginRoutes {
  request(path: string, request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** One that no plugin takes goes on to the host's own endpoints. */
  upgrade(path: string, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
}

/** How the search for a handler ended. A reply is the host's refusal. */
type Ending = "taken" | "unclaimed" | Reply;

interface Visit {
  readonly upgrade: boolean;
  /** The client has gone. */
  readonly stream: { readonly destroyed: boolean };
  readonly offer: (target: Target) => Promise<boolean>;
}

export const makePluginRoutes = (
  gatekeeper: Gatekeeper,
  endpoints: Endpoints,
): Effect.Effect<PluginRoutes, never, Activity | LateRoutes | Lifecycle | Plugins | Reporter | Telemetry> =>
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
        const { routes, guarded } = match(path);
        const route = routes.find(isNext);
        const target = route ?? fallbacks.find(isNext);
        // The host's own sockets sign in by themselves, and must not wait for a reload that is watched through them.
        if (!target && visit.upgrade && path === "/") return "unclaimed";
        const signIn = guarded ? gatekeeper.signIn(request, bearerOf(request)) : undefined;
        if (signIn?.ok === false) return signInRefusal(signIn);

        const handover = plugins.handover(route?.owner.id);
        if (handover) {
          await handover;
          continue;
        }
        const refusal = target || !visit.upgrade ? activity.refusal() : undefined;
        if (refusal) return unavailable(refusal);
        if (!target) return "unclaimed";
        tried.push(target.route);
        if (await visit.offer(target)) break;
      }
      return "taken";
    };

    return {
      request: async (path, request, response) => {
        const offer = (target: Target): Promise<boolean> => calls.request(target, request, response);
        const ending = await dispatch(path, request, { upgrade: false, stream: response, offer });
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
