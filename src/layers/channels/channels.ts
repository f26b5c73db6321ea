import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Channels } from "../../services/channels/channels.js";
import type { EngineNeeds } from "./parts.js";

export const channelsLayer: Layer.Layer<Channels, never, EngineNeeds> = Layer.scoped(
  Channels,
  Effect.gen(function* () {
    const context = yield* Effect.context<EngineNeeds>();
    const load = Effect.promise(() => import("./engine.js"));
    return {
      engine: yield* Effect.cached(Effect.flatMap(load, ({ makeEngine }) => Effect.provide(makeEngine, context))),
    };
  }),
);
