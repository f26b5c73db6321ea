import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import type * as Option from "effect/Option";

/**
 * Gives nothing if `work` has not ended in time. It runs in a fiber of its own, since a time limit works by
 * interrupting, and a finalizer's fiber is past that.
 */
export const within = <A, E>(ms: number, work: Effect.Effect<A, E>): Effect.Effect<Option.Option<A>, E> =>
  Effect.acquireUseRelease(
    work.pipe(Effect.timeoutOption(ms), Effect.interruptible, Effect.forkDaemon),
    Fiber.join,
    Fiber.interrupt,
  );
