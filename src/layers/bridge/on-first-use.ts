import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import { once } from "../../domain/once.js";

/**
 * Imports a module and builds from it, once, when the effect that this gives is first run. It is built as if here, in this
 * call's scope, and keeps nothing of its first caller: not that it was admitted, nor that it was interrupted.
 */
export const onFirstUse = <Module, A, R>(
  load: () => Promise<Module>,
  make: (module: Module) => Effect.Effect<A, never, R>,
): Effect.Effect<Effect.Effect<A>, never, R> =>
  Effect.gen(function* () {
    const runFork = Runtime.runFork(yield* Effect.runtime<R>());
    const building = once(() => runFork(Effect.flatMap(Effect.promise(load), make)));
    return Effect.suspend(() => building().unsafePoll() ?? Effect.uninterruptible(Effect.flatten(building().await)));
  });
