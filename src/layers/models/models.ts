import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { Models } from "../../services/turns/models.js";
import type { CallerNeeds } from "./caller.js";

/** A host that calls no model loads none of the code for it. */
export const modelsLayer: Layer.Layer<Models, never, CallerNeeds> = Layer.scoped(
  Models,
  Effect.map(Effect.context<CallerNeeds | Scope.Scope>(), (services) => {
    let loaded: Models["Type"] | undefined;
    const load = Effect.map(
      Effect.promise(() => import("./caller.js")),
      ({ makeCaller }) => (loaded ??= makeCaller(services)),
    );
    const caller = Effect.suspend(() => (loaded ? Effect.succeed(loaded) : load));
    return {
      resolve: (choice) => Effect.flatMap(caller, ({ resolve }) => resolve(choice)),
      authOf: (provider) => Effect.flatMap(caller, ({ authOf }) => authOf(provider)),
      complete: (...args) => Effect.flatMap(caller, ({ complete }) => complete(...args)),
      list: (query) => Effect.flatMap(caller, ({ list }) => list(query)),
      sdk: Effect.flatMap(caller, ({ sdk }) => sdk),
    };
  }),
);
