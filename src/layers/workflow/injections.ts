import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Injections } from "../../services/injections.js";

export const injectionsLayer: Layer.Layer<Injections> = Layer.succeed(Injections, {
  pending: () => Effect.succeed({ injections: [], consume: [] }),
});
