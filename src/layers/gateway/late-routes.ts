import * as Layer from "effect/Layer";
import { LateRoutes } from "../../services/late-routes.js";

export const lateRoutesLayer: Layer.Layer<LateRoutes> = Layer.sync(LateRoutes, () => ({
  add: () => () => {},
  dropAll: () => {},
}));
