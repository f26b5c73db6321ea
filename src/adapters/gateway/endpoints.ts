import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { HostServices, Ports } from "../../services/all.js";
import type { LocalCall } from "../../services/gateway/local-gateway.js";
import type { Endpoints, Gatekeeper } from "../http/endpoints.js";
import { makeDispatcher } from "../rpc/dispatcher.js";
import { makeRpcServer } from "../rpc/server.js";
import { serveRpcRequest, serveRpcSocket } from "../rpc/transports.js";
import { refusedAnswer } from "./frames.js";
import { makeProtocol } from "./protocol.js";
import { makeSockets } from "./sockets.js";

interface GatewayEndpoints extends Endpoints {
  /** For a caller in this process. */
  readonly call: LocalCall;
}

/**
 * A socket at `/rpc` speaks @effect/rpc, and any other OpenClaw's protocol. Closing the scope lets the calls under way
 * end, and then says goodbye to the clients.
 */
export const makeEndpoints = (
  gatekeeper: Gatekeeper,
): Effect.Effect<GatewayEndpoints, never, HostServices | Ports | Scope.Scope> =>
  Effect.gen(function* () {
    const dispatcher = yield* makeDispatcher;
    const attach = yield* makeRpcServer(dispatcher);
    const speakOpenClaw = yield* makeProtocol(gatekeeper, dispatcher);
    const accept = yield* makeSockets(gatekeeper);
    yield* Effect.addFinalizer(() => dispatcher.drain);
    return {
      call: (call) => Effect.merge(Effect.mapError(dispatcher.call(call), refusedAnswer)),
      request: (request, response) => serveRpcRequest(attach, gatekeeper, request, response),
      upgrade: (request, socket, head) =>
        accept(request, socket, head, (connection) => {
          if (/^\/rpc\/?(\?|$)/i.test(request.url ?? "")) serveRpcSocket(attach, gatekeeper, request, connection);
          else speakOpenClaw(request, connection);
        }),
    };
  });
