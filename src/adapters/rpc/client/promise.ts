import type * as Rpc from "@effect/rpc/Rpc";
import type * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import * as Stream from "effect/Stream";
import { anything } from "../../../domain/shape.js";
import { settle } from "../../presets/settle.js";
import type { HostOperations } from "../groups/all.js";
import type { GatewayEvent } from "../groups/connection.js";
import { type ClientOptions, faultInOptions, makeClient } from "./effect.js";
import { clientClosed } from "./transport.js";

type Operation = RpcGroup.Rpcs<typeof HostOperations>;

/** The name of one of the host's methods. */
export type MethodName = Operation["_tag"];

export type ParamsOf<Name extends string> = Name extends MethodName
  ? Rpc.Payload<Rpc.ExtractTag<Operation, Name>>
  : unknown;

export type ResultOf<Name extends string> = Name extends MethodName
  ? Rpc.Success<Rpc.ExtractTag<Operation, Name>>
  : unknown;

interface Abortable {
  readonly signal?: AbortSignal;
}

/** Params may be left out where none is required. */
type Arguments<Params> =
  Record<never, never> extends Params ? [params?: Params, options?: Abortable] : [params: Params, options?: Abortable];

/** Its calls reject with `OperationError`, or with the reason of the signal that aborted them. */
export interface Client {
  /** The host's methods are typed by their names. Any other name is a plugin's. */
  call<Name extends MethodName | (string & {})>(
    name: Name,
    ...rest: Arguments<ParamsOf<Name>>
  ): Promise<ResultOf<Name>>;
  /** Begins with `subscribed`. It ends when the client is closed, and throws if the connection is lost. */
  events(options?: { readonly caps?: ReadonlyArray<string> }): AsyncIterable<GatewayEvent>;
  /** Rejects the calls that are under way. It may be called more than once. */
  close(): Promise<void>;
}

/** It connects at its first call, and again at the next call after a loss. */
export const createClient = async (options: ClientOptions): Promise<Client> => {
  const scope = Effect.runSync(Scope.make());
  const client = await settle(Scope.extend(makeClient(options), scope));
  let isClosed = false;
  return {
    call: async (method, ...[params, given = {}]) => {
      const fault = isClosed ? clientClosed() : faultInOptions({ signal: anything }, given);
      if (fault) throw fault;
      return (await settle(client.call({ method, params }), given.signal)) as never;
    },
    events: (given = {}) => {
      const fault = faultInOptions({ caps: anything }, given);
      if (fault) throw fault;
      return Stream.suspend(() => (isClosed ? Stream.empty : client.events({ caps: given.caps }))).pipe(
        Stream.catchAllCause((cause) => (isClosed ? Stream.empty : Stream.failCause(cause))),
        Stream.toAsyncIterable,
      );
    },
    close: () => {
      isClosed = true;
      return settle(Scope.close(scope, Exit.void));
    },
  };
};
