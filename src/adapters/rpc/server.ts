import type { FromClientEncoded, FromServerEncoded } from "@effect/rpc/RpcMessage";
import * as RpcServer from "@effect/rpc/RpcServer";
import * as Effect from "effect/Effect";
import * as Mailbox from "effect/Mailbox";
import * as Runtime from "effect/Runtime";
import type * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { getIn, isRecord, isText, textAt } from "../../domain/data.js";
import type { Answer, Client, MethodRequest } from "../../domain/gateway/methods.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { MAX_CALLS_IN_FLIGHT } from "../gateway/limits.js";
import type { Dispatcher } from "./dispatcher.js";
import { eventStream } from "./event-stream.js";
import { HostOperations, Operations } from "./groups/all.js";
import { Call, Subscription } from "./groups/connection.js";
import { OperationError } from "./operation-error.js";
import { invalidRequest, readParams, tooManyCalls } from "./refusals.js";
import { failedExit, UncheckedOperations } from "./unchecked.js";

/** A client that has signed in: one socket, or one HTTP request. */
export interface Caller {
  readonly client: Client;
  /** Whether it can acknowledge a stream's chunks. */
  readonly streams: boolean;
  readonly send: (message: FromServerEncoded) => void;
}

interface Link {
  /** False if the value is no message of @effect/rpc. */
  readonly receive: (value: unknown) => boolean;
  /** Interrupts the calls that are under way. */
  readonly close: () => void;
}

export type Attach = (caller: Caller) => Link;

interface Attached extends Caller {
  readonly calls: Set<string>;
}

/** The server reads ids as big integers, and writes them back in this form. */
const isId = (id: unknown): id is string => typeof id === "string" && /^(0|[1-9]\d{0,38})$/.test(id);

/** Rebuilt from the checked fields, since the server trusts what it is given. */
const readMessage = (value: unknown): FromClientEncoded | undefined => {
  const { _tag, id, tag, payload, requestId } = isRecord(value) ? value : ({} as Record<string, unknown>);
  if (_tag === "Request" && isId(id) && isText(tag)) return { _tag, id, tag, payload, headers: [] };
  if ((_tag === "Ack" || _tag === "Interrupt") && isId(requestId)) return { _tag, requestId };
  return _tag === "Ping" ? { _tag } : undefined;
};

const payloadOf = ({ ok, payload, error }: Answer): Effect.Effect<unknown, OperationError> => {
  if (ok) return Effect.succeed(payload);
  return new OperationError({
    code: "method_refused",
    status: textAt(error, "code") ?? "UNAVAILABLE",
    message: [getIn(error, ["message"]), error, getIn(payload, ["error"])].find(isText) ?? "The method refused.",
    fix: "See the plugin's documentation.",
    details: { error, payload },
  });
};

/**
 * Runs @effect/rpc's server over a protocol of our own, which leaves the bytes to `Caller`. Its ready-made protocols
 * would own the request and the socket, and have no limits.
 */
export const makeRpcServer = (dispatcher: Dispatcher): Effect.Effect<Attach, never, GatewayEvents | Scope.Scope> =>
  Effect.gen(function* () {
    const events = yield* GatewayEvents;
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());
    const disconnects = yield* Mailbox.make<number>();
    const callers = new Map<number, Attached>();
    let serial = 0;

    type Handler<A> = (payload: unknown, options: { readonly clientId: number }) => A;
    const clientOf = (clientId: number): Effect.Effect<Client> => {
      const caller = callers.get(clientId);
      return caller ? Effect.succeed(caller.client) : Effect.interrupt;
    };
    const dispatch = (clientId: number, request: Omit<MethodRequest, "id">): Effect.Effect<unknown, OperationError> =>
      clientOf(clientId).pipe(
        Effect.flatMap((client) => dispatcher.call({ client, request: { id: `rpc-${++serial}`, ...request } })),
        Effect.flatMap(payloadOf),
      );
    const forward =
      (method: string): Handler<unknown> =>
      (params, { clientId }) =>
        dispatch(clientId, { method, params });
    const call: Handler<unknown> = (payload, { clientId }) =>
      Effect.flatMap(readParams("call", Call, payload), (request) => dispatch(clientId, request));
    const subscribe: Handler<unknown> = (payload, { clientId }) =>
      Stream.unwrap(
        Effect.zipWith(clientOf(clientId), readParams("events", Subscription, payload), (client, { caps = [] }) =>
          eventStream(events, { connId: client.connId, scopes: client.connect.scopes, caps }),
        ),
      );
    const forwarded = Object.fromEntries([...HostOperations.requests.keys()].map((name) => [name, forward(name)]));
    const handlers = UncheckedOperations.toLayer({ ...forwarded, call, events: subscribe } as never);

    let write: (clientId: number, message: FromClientEncoded) => Effect.Effect<void>;
    const protocol = yield* RpcServer.Protocol.make((toServer) => {
      write = toServer;
      return Effect.succeed({
        disconnects,
        send: (clientId, message) =>
          Effect.sync(() => {
            const caller = callers.get(clientId);
            if (message._tag === "Exit") caller?.calls.delete(message.requestId);
            caller?.send(message);
          }),
        end: () => Effect.void,
        clientIds: Effect.sync(() => new Set(callers.keys())),
        initialMessage: Effect.succeedNone,
        supportsAck: true,
        supportsTransferables: false,
        supportsSpanPropagation: false,
      });
    });
    const running = yield* Effect.makeLatch();
    yield* RpcServer.make(UncheckedOperations, { disableTracing: true, disableFatalDefects: true }).pipe(
      Effect.provideService(RpcServer.Protocol, {
        ...protocol,
        run: (onMessage) => Effect.zipRight(running.open, protocol.run(onMessage)),
      }),
      Effect.provide(handlers),
      Effect.interruptible,
      Effect.forkScoped,
    );
    yield* running.await;

    const objection = ({ calls, streams }: Attached, tag: string): OperationError | undefined => {
      if (calls.size >= MAX_CALLS_IN_FLIGHT) return tooManyCalls(MAX_CALLS_IN_FLIGHT);
      if (tag === "events" && !streams) return invalidRequest("Events need a WebSocket.", "Use a ws:// address.");
      if (Operations.requests.has(tag)) return undefined;
      return invalidRequest(`unknown operation: ${tag}`, 'Reach a plugin\'s method through the operation "call".');
    };

    return (caller) => {
      const clientId = ++serial;
      const attached: Attached = { ...caller, calls: new Set() };
      callers.set(clientId, attached);
      return {
        receive: (value) => {
          const message = readMessage(value);
          if (message?._tag === "Request") {
            // The answers to two calls with one id could not be told apart.
            if (attached.calls.has(message.id)) return false;
            const refused = objection(attached, message.tag);
            if (refused) {
              caller.send(failedExit(message.id, refused));
              return true;
            }
            attached.calls.add(message.id);
          }
          if (message) runFork(write(clientId, message));
          return message !== undefined;
        },
        close: () => void (callers.delete(clientId) && disconnects.unsafeOffer(clientId)),
      };
    };
  });
