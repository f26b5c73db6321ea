/** How routes that plugins add through the SDK settle among those that stand. */
import type { LateRoute } from "../contract/routes.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { GenerationId, Owner } from "../plugins/owner.js";
import { registered } from "../registrations/registry.js";
import type { Snapshot } from "../registrations/snapshot.js";
import { type Claim, claimOf, overlap } from "./routes.js";

/** A route, and the generation that it came from. */
export interface PlacedRoute extends Claim {
  readonly pluginId: string;
  readonly generation: GenerationId;
  readonly route: LateRoute;
  /** Whose it says it is, within its plugin. */
  readonly holder: Pick<LateRoute, "pluginId" | "source">;
}

export interface ServedRoute extends PlacedRoute {
  readonly owner: Owner;
}

export type Verdict =
  | { readonly kind: "add" | "reuse" }
  | { readonly kind: "replace"; readonly earlier: PlacedRoute }
  | { readonly kind: "refuse"; readonly problem: Problem };

export const sameSlot = (one: Claim, other: Claim): boolean => one.key === other.key && one.match === other.match;

const refuse = (route: Claim, why: string, fix: string): Verdict => ({
  kind: "refuse",
  problem: { code: "route_refused", message: `The route ${route.path} was refused: ${why}.`, fix },
});

export const judgeRoute = (standing: ReadonlyArray<PlacedRoute>, later: PlacedRoute): Verdict => {
  const clash = standing.find((other) => other.auth !== later.auth && overlap(other, later));
  if (clash) {
    const why = `it overlaps ${clash.path} of the plugin "${clash.pluginId}", whose auth is "${clash.auth}"`;
    return refuse(later, why, "Give it another path, or the same auth.");
  }
  const earlier = standing.find((other) => sameSlot(other, later));
  if (!earlier) return { kind: "add" };
  if (earlier.pluginId !== later.pluginId) {
    return refuse(later, `the plugin "${earlier.pluginId}" has that path`, "Give it another path.");
  }
  const { pluginId, source } = later.holder;
  if (earlier.holder.pluginId === pluginId && earlier.holder.source === source) {
    if (later.route.reuseExistingSameOwner && pluginId && source) return { kind: "reuse" };
    if (later.route.replaceExisting) return { kind: "replace", earlier };
  }
  const fix = "Unregister the earlier one, or set replaceExisting and give the same pluginId and source.";
  return refuse(later, "this plugin has that path already", fix);
};

interface Settlement {
  readonly served: ReadonlyArray<ServedRoute>;
  /** Added before the route that stands in their way was live. */
  readonly refused: ReadonlyArray<{ readonly owner: Owner; readonly problem: Problem }>;
}

/** The registered routes, and then those of `added` whose generation is live, in the order of their adding. */
export const settleRoutes = ({ registry, outcomes }: Snapshot, added: ReadonlyArray<PlacedRoute>): Settlement => {
  let served = registered(registry, "registerHttpRoute").map(({ owner, args: [route] }): ServedRoute => {
    const { id: pluginId, generation, source } = owner;
    return { ...claimOf(route), pluginId, generation, route, holder: { pluginId, source }, owner };
  });
  const refused: Settlement["refused"][number][] = [];
  for (const late of added) {
    const outcome = outcomes.get(late.pluginId);
    if (outcome?.status !== "loaded" || outcome.owner.generation !== late.generation) continue;
    const verdict = judgeRoute(served, late);
    if (verdict.kind === "replace") served = served.filter((other) => other !== verdict.earlier);
    if (verdict.kind === "refuse") refused.push({ owner: outcome.owner, problem: verdict.problem });
    else if (verdict.kind !== "reuse") served.push({ ...late, owner: outcome.owner });
  }
  return { served, refused };
};
