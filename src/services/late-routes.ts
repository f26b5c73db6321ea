import * as Context from "effect/Context";
import type { HttpRoute } from "../domain/contract/routes.js";
import type { GenerationId } from "../domain/plugins/owner.js";

/** The routes that plugins add through the SDK, at any time. Only those of a live generation are served. */
export class LateRoutes extends Context.Tag("chela/LateRoutes")<
  LateRoutes,
  {
    /** Gives the way to take the route out again. */
    readonly add: (pluginId: string, generation: GenerationId, route: HttpRoute) => () => void;
    /** Called when a generation ends. */
    readonly dropAll: (generation: GenerationId) => void;
  }
>() {}
