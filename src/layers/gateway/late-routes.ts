import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { LateRoute } from "../../domain/contract/routes.js";
import { formatIssues } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { judgeRoute, type PlacedRoute, sameSlot, settleRoutes } from "../../domain/gateway/late-routes.js";
import { claimOf } from "../../domain/gateway/routes.js";
import { routeShape } from "../../domain/registrations/rows/routes.js";
import { emptySnapshot, type Snapshot } from "../../domain/registrations/snapshot.js";
import { LateRoutes } from "../../services/late-routes.js";
import { Reporter } from "../../services/reporter.js";
import { plainError } from "../bridge/plugin-call.js";

const malformed = (route: LateRoute): Problem | undefined => {
  const issue = routeShape(route);
  if (!issue) return undefined;
  return { code: "route_refused", message: `A route was refused: ${formatIssues([issue])}.`, fix: "Correct the call." };
};

export const lateRoutesLayer: Layer.Layer<LateRoutes, never, Reporter> = Layer.effect(
  LateRoutes,
  Effect.map(Reporter, (reporter) => {
    let added: ReadonlyArray<PlacedRoute> = [];
    let live = (): Snapshot => emptySnapshot;

    const drop = (unwanted: (route: PlacedRoute) => boolean): void => {
      if (added.some(unwanted)) added = added.filter((route) => !unwanted(route));
    };
    const refusal = (pluginId: string, problem: Problem): Error => {
      reporter.report({ ...problem, level: "error", pluginId, registration: "registerPluginHttpRoute" });
      return plainError(problem);
    };
    /** A plugin's other generation is no rival, since only one of the two is ever served. */
    const rivalsOf = ({ pluginId, generation }: PlacedRoute): ReadonlyArray<PlacedRoute> => [
      ...added.filter((route) => route.generation === generation),
      ...settleRoutes(live(), added).served.filter(
        (route) => route.pluginId !== pluginId || route.generation === generation,
      ),
    ];

    return {
      add: (pluginId, generation, route) => {
        const problem = malformed(route);
        if (problem) throw refusal(pluginId, problem);
        const holder = { pluginId: route.pluginId, source: route.source };
        const placed: PlacedRoute = { ...claimOf(route), pluginId, generation, route, holder };
        const verdict = judgeRoute(rivalsOf(placed), placed);
        if (verdict.kind === "refuse") throw refusal(pluginId, verdict.problem);
        if (verdict.kind === "replace") drop((other) => other.generation === generation && sameSlot(other, placed));
        added = [...added, placed];
        return () => drop((other) => other === placed);
      },
      dropAll: (generation) => drop((route) => route.generation === generation),
      all: () => added,
      follow: (current) => {
        live = current;
      },
    };
  }),
);
