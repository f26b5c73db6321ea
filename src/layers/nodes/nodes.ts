import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Replicas } from "../../services/host/replicas.js";
import { type NodeEngine, Nodes } from "../../services/nodes/nodes.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { EngineNeeds } from "./engine.js";

export const nodesLayer: Layer.Layer<Nodes, never, EngineNeeds> = Layer.scoped(
  Nodes,
  Effect.gen(function* () {
    let loaded: NodeEngine | undefined;
    const engine = yield* onFirstUse(
      () => import("./engine.js"),
      ({ makeEngine }) =>
        Effect.tap(makeEngine, (made) => {
          loaded = made;
        }),
    );
    // Another replica's nodes may have tools for this one's turns.
    if ((yield* Replicas).isShared) yield* engine;
    return { engine, tools: () => loaded?.tools() ?? [] };
  }),
);
