import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Answer } from "../../domain/gateway/methods.js";
import type { MethodCall } from "./plugin-methods.js";

/** Gives a method's first answer, which may be a refusal. */
export type LocalCall = (call: MethodCall) => Effect.Effect<Answer>;

/** The way to the methods of the gateway that this host is serving as, with no socket. */
export class LocalGateway extends Context.Tag("chela/LocalGateway")<
  LocalGateway,
  {
    /** A gateway offers its methods until the scope closes. */
    readonly offer: (call: LocalCall) => Effect.Effect<void, never, Scope.Scope>;
    readonly current: () => LocalCall | undefined;
  }
>() {}
