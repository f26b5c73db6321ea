import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Answer } from "../../domain/gateway/methods.js";
import type { MethodCall } from "./plugin-methods.js";

/** Gives a method's first answer, which may be a refusal. */
export type LocalCall = (call: MethodCall) => Effect.Effect<Answer>;

/** Calls a gateway in another process. It gives the payload, and rejects with the error that plugins know. */
export type RemoteCall = (
  method: string,
  params: unknown,
  options: { readonly scopes: ReadonlyArray<string>; readonly signal?: AbortSignal | undefined },
) => Promise<unknown>;

/** The way to the methods of the gateway that this host is serving as, with no socket. */
export class LocalGateway extends Context.Tag("chela/LocalGateway")<
  LocalGateway,
  {
    /** A gateway offers its methods until the scope closes. */
    readonly offer: (call: LocalCall) => Effect.Effect<void, never, Scope.Scope>;
    readonly current: () => LocalCall | undefined;
    /** For a command that is no gateway, and whose plugins may reach the nodes of the one that its config names. */
    readonly pointAt: (call: RemoteCall) => void;
    readonly remote: () => RemoteCall | undefined;
  }
>() {}
