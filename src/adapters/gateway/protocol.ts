import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Fiber from "effect/Fiber";
import * as Runtime from "effect/Runtime";
import type { Answer, Client } from "../../domain/gateway/methods.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import type { Suspension } from "../../services/gateway/suspension.js";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Nodes } from "../../services/nodes/nodes.js";
import type { Gatekeeper } from "../http/endpoints.js";
import type { TabListNeeds } from "../http/tab-list.js";
import type { Dispatcher } from "../rpc/dispatcher.js";
import type { OperationError } from "../rpc/operation-error.js";
import { invalidRequest, tooManyCalls } from "../rpc/refusals.js";
import type { Connection } from "./connection.js";
import { errorResponse, idOf, REQUEST_FORM, readRequest, response } from "./frames.js";
import { shakeHands } from "./handshake.js";
import { makeHello } from "./hello.js";
import { MAX_CALLS_IN_FLIGHT } from "./limits.js";
import { declarationOf, makeNodeServer } from "./node-socket.js";

/** OpenClaw's WebSocket protocol. It turns frames into calls of the dispatcher, and decides nothing about them. */
export const makeProtocol = (
  gatekeeper: Gatekeeper,
  dispatcher: Dispatcher,
): Effect.Effect<
  (upgrade: IncomingMessage, connection: Connection) => void,
  never,
  GatewayEvents | HostConfig | Nodes | Reporter | Suspension | TabListNeeds
> =>
  Effect.gen(function* () {
    const events = yield* GatewayEvents;
    const hello = yield* makeHello(gatekeeper, dispatcher);
    const serveNode = yield* makeNodeServer;
    const clock = yield* Effect.clock;
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());

    const sendEvents = (connection: Connection, { connId, connect }: Client, connectId: string): void => {
      const { scopes, caps = [] } = connect;
      let seq = 0;
      const send = ({ event, payload }: { event: string; payload: unknown }): void =>
        connection.send({ type: "event", event, payload, seq: ++seq });
      const tick = (): void => send({ event: "tick", payload: { ts: clock.unsafeCurrentTimeMillis() } });
      const greet = (): void => {
        connection.onTick = tick;
        connection.send(response(connectId, { ok: true, payload: hello(connId, "operator", scopes) }));
      };
      // OpenClaw's clients read afresh when a number is left out.
      const onGap = (): void => {
        seq++;
        tick();
      };
      connection.onEnd(events.attach({ connId, scopes, caps, send, greet, onGap }));
    };

    const serveCalls = (connection: Connection, client: Client): void => {
      const calls = new Set<Fiber.RuntimeFiber<void>>();
      connection.onEnd(() => {
        for (const fiber of calls) fiber.unsafeInterruptAsFork(fiber.id());
      });
      connection.onFrame = (frame) => {
        const request = readRequest(frame);
        const id = idOf(frame);
        const refuse = (error: OperationError): void => connection.send(errorResponse(id, error));
        if (!request) return refuse(invalidRequest("invalid request frame", `Send JSON such as ${REQUEST_FORM}.`));
        if (request.method === "connect")
          return refuse(invalidRequest("This socket has signed in already.", "Send connect only once."));
        if (calls.size >= MAX_CALLS_IN_FLIGHT) return refuse(tooManyCalls(MAX_CALLS_IN_FLIGHT));

        // A handler that answers twice in one go has given both before the first comes out of the dispatcher.
        let early: Answer[] | undefined = [];
        const send = (answer: Answer): void => connection.send(response(id, answer));
        const onFurtherAnswer = (answer: Answer): void => void (early ? early.push(answer) : send(answer));
        const answered = Effect.match(dispatcher.call({ client, request, onFurtherAnswer }), {
          onFailure: refuse,
          onSuccess: (first) => {
            [first, ...(early ?? [])].forEach(send);
            early = undefined;
          },
        });
        const fiber = runFork(Effect.interruptible(answered));
        calls.add(fiber);
        fiber.addObserver(() => calls.delete(fiber));
      };
    };

    return (upgrade, connection) => {
      const nonce = randomUUID();
      const ts = clock.unsafeCurrentTimeMillis();
      connection.send({ type: "event", event: "connect.challenge", payload: { nonce, ts } });
      connection.onFrame = (frame) => {
        const request = readRequest(frame);
        if (!request) return connection.close(1008, "invalid request frame");
        const verdict = shakeHands(request, { gatekeeper, upgrade, nonce, now: clock.unsafeCurrentTimeMillis() });
        if (Either.isLeft(verdict)) {
          const { details, message } = verdict.left;
          connection.send(errorResponse(request.id, verdict.left));
          return connection.close(details?.code === "PROTOCOL_MISMATCH" ? 1002 : 1008, message);
        }
        const connect = verdict.right;
        const connId = randomUUID();
        const { ip, local } = gatekeeper.peerOf(upgrade);
        connection.trust();
        if (connect.role === "node")
          return serveNode(connection, declarationOf(connect, ip), request.id, hello(connId, "node", []));
        const client: Client = { connId, clientIp: ip, isLocal: local, connect };
        serveCalls(connection, client);
        sendEvents(connection, client, request.id);
      };
    };
  });
