import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { Models } from "../../services/turns/models.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { CallerNeeds } from "./caller.js";

/** A host that calls no model loads none of the code for it. */
export const modelsLayer: Layer.Layer<Models, never, CallerNeeds> = Layer.scoped(
  Models,
  Effect.gen(function* () {
    const services = yield* Effect.context<CallerNeeds | Scope.Scope>();
    const caller = yield* onFirstUse(
      () => import("./caller.js"),
      ({ makeCaller }) => Effect.sync(() => makeCaller(services)),
    );
    return {
      resolve: (choice) => Effect.flatMap(caller, ({ resolve }) => resolve(choice)),
      authOf: (provider) => Effect.flatMap(caller, ({ authOf }) => authOf(provider)),
      complete: (...args) => Effect.flatMap(caller, ({ complete }) => complete(...args)),
      list: (query) => Effect.flatMap(caller, ({ list }) => list(query)),
      sdk: Effect.flatMap(caller, ({ sdk }) => sdk),
    };
  }),
);
