import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";

/** For plain code. `Effect.addFinalizer` would restore a context of all the host's services for it, one by one. */
export const onClose = (release: () => void): Effect.Effect<void, never, Scope.Scope> =>
  Effect.flatMap(Scope.Scope, (scope) => Scope.addFinalizer(scope, Effect.sync(release)));
