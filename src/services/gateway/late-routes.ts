import * as Context from "effect/Context";
import type { LateRoute } from "../../domain/contract/routes.js";
import type { PlacedRoute } from "../../domain/gateway/late-routes.js";
import type { GenerationId } from "../../domain/plugins/owner.js";
import type { Snapshot } from "../../domain/registrations/snapshot.js";

/** The routes that plugins add through the SDK, at any time. Only those of a live generation are served. */
export class LateRoutes extends Context.Tag("chela/LateRoutes")<
  LateRoutes,
  {
    /** Gives the way to take the route out again. It is called by plugins, so a refusal is thrown as a plain error. */
    readonly add: (pluginId: string, generation: GenerationId, route: LateRoute) => () => void;
    /** Called when a generation ends. */
    readonly dropAll: (generation: GenerationId) => void;
    /** In the order of their adding. The same array, until there is a change. */
    readonly all: () => ReadonlyArray<PlacedRoute>;
    /** Tells it where the live plugins are, whose routes a new one must not clash with. */
    readonly follow: (live: () => Snapshot) => void;
  }
>() {}
