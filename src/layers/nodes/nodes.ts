import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { type NodeEngine, Nodes } from "../../services/nodes/nodes.js";
import type { EngineNeeds } from "./engine.js";

export const nodesLayer: Layer.Layer<Nodes, never, EngineNeeds> = Layer.scoped(
  Nodes,
  Effect.gen(function* () {
    const context = yield* Effect.context<EngineNeeds>();
    const scope = yield* Effect.scope;
    let loaded: NodeEngine | undefined;
    const load = Effect.gen(function* () {
      const { makeEngine } = yield* Effect.promise(() => import("./engine.js"));
      loaded = yield* Effect.provide(Scope.extend(makeEngine, scope), context);
      return loaded;
    });
    // A first caller that gives up must not leave its interruption in the cache.
    return { engine: Effect.uninterruptible(yield* Effect.cached(load)), tools: () => loaded?.tools() ?? [] };
  }),
);
