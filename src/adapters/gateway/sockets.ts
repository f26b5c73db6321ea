import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import type * as Scope from "effect/Scope";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import type { Gatekeeper } from "../http/endpoints.js";
import { RETRY_SOON, type Reply, refusal, refuseUpgrade } from "../http/replies.js";
import { SUBPROTOCOL } from "../rpc/credentials.js";
import { Connection } from "./connection.js";
import {
  HANDSHAKE_MS,
  MAX_FRAME_BYTES,
  MAX_SOCKETS,
  MAX_STRANGERS,
  MAX_STRANGERS_PER_ADDRESS,
  TICK_MS,
} from "./limits.js";
import { WebSocketServer } from "./ws.js";

/** Completes an upgrade and calls `serve`, or refuses it with an HTTP status. */
type Accept = (request: IncomingMessage, socket: Duplex, head: Buffer, serve: (connection: Connection) => void) => void;

const notNow = (message: string): Reply => refusal(503, "service_unavailable", message, RETRY_SOON);

/** The sockets of one listener, of either protocol: who may open one, how many, for how long, and their goodbye. */
export const makeSockets = (
  gatekeeper: Gatekeeper,
): Effect.Effect<Accept, never, GatewayEvents | Lifecycle | Scope.Scope> =>
  Effect.gen(function* () {
    const events = yield* GatewayEvents;
    const lifecycle = yield* Lifecycle;
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());
    const server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: MAX_FRAME_BYTES,
      // One frame a turn. Else a burst of calls all run before an answer is sent, and a slow reader is seen too late.
      allowSynchronousEvents: false,
      // By default the first is echoed, which could be the one that holds the secret.
      handleProtocols: (offered) => offered.has(SUBPROTOCOL) && SUBPROTOCOL,
    });
    const connections = new Set<Connection>();
    /** The addresses of those that have not signed in. */
    const strangers = new Map<Connection, string>();
    let isClosing = false;

    const tick = Effect.sync(() => {
      for (const connection of connections) connection.tick();
    });
    yield* tick.pipe(Effect.delay(TICK_MS), Effect.forever, Effect.interruptible, Effect.forkScoped);

    yield* Effect.addFinalizer(() =>
      Effect.promise(async () => {
        isClosing = true;
        // The calls that the drain has just ended send their answers first.
        await nextTurn();
        events.publishHere({ event: "shutdown", payload: lifecycle.stop() });
        await nextTurn();
        for (const connection of connections) connection.close(1012, lifecycle.stop().reason);
        await Promise.all([...connections].map(({ closed }) => closed));
      }),
    );

    const objection = (request: IncomingMessage, ip: string): Reply | undefined => {
      if (isClosing) return notNow("The gateway is stopping.");
      if (!gatekeeper.allowsOrigin(request))
        return refusal(403, "forbidden", "The origin is not in gateway.controlUi.allowedOrigins.");
      if (connections.size >= MAX_SOCKETS) return notNow(`The gateway has ${MAX_SOCKETS} sockets open.`);
      const isCrowded =
        strangers.size >= MAX_STRANGERS ||
        [...strangers.values()].filter((other) => other === ip).length >= MAX_STRANGERS_PER_ADDRESS;
      return isCrowded ? notNow("Too many sockets have yet to sign in.") : undefined;
    };

    return (request, socket, head, serve) => {
      const { ip } = gatekeeper.peerOf(request);
      const refused = objection(request, ip);
      if (refused) return refuseUpgrade(socket, refused);
      server.handleUpgrade(request, socket, head, (upgraded) => {
        const expire = Effect.sync(() => connection.close(1008, "handshake timeout"));
        const deadline = runFork(Effect.interruptible(Effect.delay(expire, HANDSHAKE_MS)));
        const forgetStranger = (): void => {
          if (strangers.delete(connection)) deadline.unsafeInterruptAsFork(deadline.id());
        };
        const connection = new Connection(upgraded, socket, forgetStranger);
        connections.add(connection);
        strangers.set(connection, ip);
        void connection.closed.then(() => {
          forgetStranger();
          connections.delete(connection);
        });
        serve(connection);
      });
    };
  });
