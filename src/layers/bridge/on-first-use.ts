import * as Effect from "effect/Effect";
import { memo } from "./memo.js";

/**
 * Imports a module and builds from it, once, when the effect that this gives is first run. What is built has the context
 * of this call, and so its scope. A caller that is interrupted does not spoil it for the later ones.
 */
export const onFirstUse = <Module, A, R>(
  load: () => Promise<Module>,
  make: (module: Module) => Effect.Effect<A, never, R>,
): Effect.Effect<Effect.Effect<A>, never, R> =>
  Effect.gen(function* () {
    const context = yield* Effect.context<R>();
    const built = Effect.flatMap(Effect.promise(load), (module) => Effect.provide(make(module), context));
    let ready: Effect.Effect<A> | undefined;
    const first = Effect.tap(Effect.uninterruptible(memo(built)), (made) => {
      ready = Effect.succeed(made);
    });
    return Effect.suspend(() => ready ?? first);
  });
