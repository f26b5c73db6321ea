import * as RpcClient from "@effect/rpc/RpcClient";
import type { FromClientEncoded, FromServerEncoded } from "@effect/rpc/RpcMessage";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import type * as Scope from "effect/Scope";
import type { OperatorScope } from "../../../domain/contract/values.js";
import { formatIssues } from "../../../domain/data.js";
import { anything, listOf, only, optional, type Shape, string } from "../../../domain/shape.js";
import { messageOf } from "../../../domain/text.js";
import type { Operations } from "../groups/all.js";
import type { OperationError } from "../operation-error.js";
import { failedExit, UncheckedOperations } from "../unchecked.js";
import { httpTransport } from "./http.js";
import { findWebSocket, socketTransport } from "./socket.js";
import { clientError, type Endpoint, type Receiver } from "./transport.js";

export interface ClientOptions {
  /** With `ws:` or `wss:`, one socket carries all calls and events. With `http:` or `https:`, each call is a request. */
  readonly url: string | URL;
  readonly token?: string | undefined;
  readonly password?: string | undefined;
  /** Less than the default, `operator.admin`. */
  readonly scopes?: ReadonlyArray<OperatorScope>;
}

/** A function for each operation, such as `client.tools.invoke({ name })`. Each fails only with `OperationError`. */
export type EffectClient = RpcClient.FromGroup<typeof Operations>;

const invalid = (message: string, fix: string): OperationError =>
  clientError("request_invalid", "INVALID_REQUEST", message, fix);

/** Why these options are refused. A misspelt `scopes` would else leave a client with every scope. */
export const faultInOptions = (members: Record<string, Shape>, options: unknown): OperationError | undefined => {
  const issue = only(members)(options);
  return (
    issue && invalid(`${formatIssues([issue], ["options"])}.`, "Correct the call. The manual lists the arguments.")
  );
};

const OPTIONS = {
  url: anything,
  token: optional(string),
  password: optional(string),
  scopes: optional(listOf(string)),
};

const endpointOf = (options: ClientOptions): Either.Either<Endpoint, OperationError> => {
  const fault = faultInOptions(OPTIONS, options);
  if (fault) return Either.left(fault);
  const { url: given, token, password, scopes } = options;
  const url = Either.getOrUndefined(Either.try(() => new URL(given)));
  if (!url || !/^(http|ws)s?:$/.test(url.protocol) || url.username || url.password)
    return Either.left(invalid("The url is not a gateway's address.", "Give one such as ws://127.0.0.1:18789."));
  url.pathname = url.pathname.replace(/(\/rpc)?\/?$/, "/rpc");
  url.hash = "";
  if (scopes) url.searchParams.set("scopes", scopes.join(","));
  return Either.right({ url, secret: (token ?? password)?.trim() });
};

/**
 * A client for as long as the scope is open. It connects at its first call, and again at the next call after a loss.
 * The protocols that come with @effect/rpc work with a gateway too, but cannot tell a wrong secret from a broken connection.
 */
export const makeClient = (options: ClientOptions): Effect.Effect<EffectClient, OperationError, Scope.Scope> =>
  Effect.gen(function* () {
    const endpoint = yield* endpointOf(options);
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());
    const listening = yield* Effect.makeLatch();
    let onMessage: (message: FromServerEncoded) => Effect.Effect<void>;
    const receive = (message: FromServerEncoded): void => void runFork(onMessage(message));
    const receiver: Receiver = { receive, fail: (requestId, error) => receive(failedExit(requestId, error)) };
    const transport = endpoint.url.protocol.startsWith("ws")
      ? socketTransport(yield* Effect.promise(findWebSocket), endpoint, receiver)
      : httpTransport(endpoint, receiver);

    const send = (message: FromClientEncoded): void => {
      try {
        transport.send(message, JSON.stringify(message));
      } catch (thrown) {
        const error = invalid(`The call cannot be sent: ${messageOf(thrown)}`, "Give params that are plain JSON.");
        if (message._tag === "Request") receiver.fail(message.id, error);
      }
    };
    const client = yield* Effect.provideService(RpcClient.make(UncheckedOperations), RpcClient.Protocol, {
      run: (listener) => {
        onMessage = listener;
        // `Effect.never` holds a timer, with which a client that has nothing open would keep its process alive.
        return Effect.zipRight(
          listening.open,
          Effect.async<never>(() => {}),
        );
      },
      send: (message) => Effect.sync(() => send(message)),
      supportsAck: true,
      supportsTransferables: false,
    });
    yield* listening.await;
    yield* Effect.addFinalizer(() => Effect.sync(transport.close));
    // `send` never fails, so `RpcClientError` cannot occur.
    return client as EffectClient;
  });
