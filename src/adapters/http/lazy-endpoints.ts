import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Runtime from "effect/Runtime";
import * as Scope from "effect/Scope";
import { HostUnavailable } from "../../domain/errors.js";
import { once } from "../../domain/once.js";
import { messageOf } from "../../domain/text.js";
import type { HostServices, Ports } from "../../services/all.js";
import { LocalGateway } from "../../services/gateway/local-gateway.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Endpoints, Gatekeeper } from "./endpoints.js";
import { type Reply, refuseUpgrade, send, statusReply, unavailable } from "./replies.js";

/** The RPC and WebSocket code is heavy, and a gateway that only serves tools and routes never loads it. */
export const makeLazyEndpoints = (
  gatekeeper: Gatekeeper,
): Effect.Effect<Endpoints, never, HostServices | Ports | Scope.Scope> =>
  Effect.gen(function* () {
    const reporter = yield* Reporter;
    const runPromise = Runtime.runPromise(yield* Effect.runtime<HostServices | Ports>());
    // Forked now, so that it closes in this place among the gateway's finalizers, whenever it is filled.
    const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential);
    let closed = false;
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        closed = true;
      }),
    );

    const loaded = once(async () => {
      const { makeEndpoints } = await import("../gateway/endpoints.js");
      return runPromise(Effect.interruptible(Scope.extend(makeEndpoints(gatekeeper), scope)));
    });
    yield* (yield* LocalGateway).offer((call) =>
      Effect.flatMap(Effect.promise(loaded), (endpoints) => endpoints.call(call)),
    );
    const handOver = async (use: (endpoints: Endpoints) => void, refuse: (reply: Reply) => void): Promise<void> => {
      try {
        const endpoints = await loaded();
        if (closed) refuse(unavailable(new HostUnavailable("host_closed")));
        else use(endpoints);
      } catch (thrown) {
        reporter.log({
          level: "error",
          source: "gateway",
          message: `A client could not be served: ${messageOf(thrown)}`,
        });
        refuse(statusReply(500));
      }
    };

    return {
      request: (request, response) =>
        void handOver(
          (endpoints) => response.destroyed || endpoints.request(request, response),
          (reply) => send(response, reply),
        ),
      upgrade: (request, socket, head) =>
        void handOver(
          (endpoints) => socket.destroyed || endpoints.upgrade(request, socket, head),
          (reply) => refuseUpgrade(socket, reply),
        ),
    };
  });
