import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import type * as Scope from "effect/Scope";
import { HostUnavailable } from "../../domain/errors.js";

/** The work belongs to `host`, so a caller that gives up does not leave it half done. Only closing cuts it short. */
export const onBehalfOf = <A, E>(host: Scope.Scope, work: Effect.Effect<A, E>): Effect.Effect<A, E | HostUnavailable> =>
  Effect.forkIn(Effect.interruptible(work), host).pipe(
    Effect.flatMap(Fiber.await),
    Effect.flatMap(
      (exit): Effect.Effect<A, E | HostUnavailable> =>
        Exit.isInterrupted(exit) ? new HostUnavailable("host_closed") : exit,
    ),
  );
