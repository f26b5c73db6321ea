import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { LateRoute } from "../../domain/contract/routes.js";
import { formatIssues } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { judgeRoute, type PlacedRoute, sameSlot, settleRoutes } from "../../domain/gateway/late-routes.js";
import { claimOf } from "../../domain/gateway/routes.js";
import type { GenerationId } from "../../domain/plugins/owner.js";
import { reservations, routeShape } from "../../domain/registrations/rows/routes.js";
import { emptySnapshot, type Snapshot } from "../../domain/registrations/snapshot.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { Reporter } from "../../services/host/reporter.js";
import { plainError } from "../bridge/plugin-call.js";

const malformed = (route: LateRoute): Problem | undefined => {
  const issue = routeShape(route);
  if (!issue) return undefined;
  return { code: "route_refused", message: `A route was refused: ${formatIssues([issue])}.`, fix: "Correct the call." };
};

const TOO_LATE: Problem = {
  code: "route_refused",
  message: "A route was refused: it came from a load of the plugin that has ended.",
  fix: "Stop the plugin's timers and listeners when its service stops.",
};

export const lateRoutesLayer: Layer.Layer<LateRoutes, never, Reporter> = Layer.effect(
  LateRoutes,
  Effect.map(Reporter, (reporter) => {
    let added: ReadonlyArray<PlacedRoute> = [];
    let live = (): Snapshot => emptySnapshot;
    // A timer that outlives its generation could add a route, which would keep all of that generation in memory.
    const ended = new WeakSet<GenerationId>();

    const drop = (unwanted: (route: PlacedRoute) => boolean): void => {
      if (added.some(unwanted)) added = added.filter((route) => !unwanted(route));
    };
    const report = (level: "warn" | "error", pluginId: string, problem: Problem): void =>
      reporter.report({ ...problem, level, pluginId, registration: "registerPluginHttpRoute" });
    const refusal = (pluginId: string, problem: Problem): Error => {
      report("error", pluginId, problem);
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
        const problem = ended.has(generation) ? TOO_LATE : malformed(route);
        if (problem) throw refusal(pluginId, problem);
        const holder = { pluginId: route.pluginId, source: route.source };
        const placed: PlacedRoute = { ...claimOf(route), pluginId, generation, route, holder };
        const verdict = judgeRoute(rivalsOf(placed), placed);
        if (verdict.kind === "refuse") throw refusal(pluginId, verdict.problem);
        if (verdict.kind === "replace") drop((other) => other.generation === generation && sameSlot(other, placed));
        const outcome = live().outcomes.get(pluginId);
        const manifest = outcome?.status === "loaded" ? outcome.owner.manifest : undefined;
        for (const caveat of reservations(route, manifest)) report("warn", pluginId, caveat);
        added = [...added, placed];
        return () => drop((other) => other === placed);
      },
      dropAll: (generation) => {
        ended.add(generation);
        drop((route) => route.generation === generation);
      },
      all: () => added,
      follow: (current) => {
        live = current;
      },
    };
  }),
);
