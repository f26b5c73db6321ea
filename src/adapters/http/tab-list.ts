import * as Effect from "effect/Effect";
import { isAboutTab, maySee, type PlacedTab, placeTabs } from "../../domain/ui/tabs.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";

export type TabListNeeds = LateRoutes | Plugins | Reporter;

/** Gives the tabs that a client with these scopes may see. What is wrong with one is logged when it is first found. */
export const makeTabList: Effect.Effect<
  (scopes: ReadonlyArray<string>) => ReadonlyArray<PlacedTab>,
  never,
  TabListNeeds
> = Effect.map(Effect.all([LateRoutes, Plugins, Reporter]), ([lateRoutes, plugins, reporter]) => (scopes) => {
  const { placed, diagnostics } = placeTabs(plugins.current(), lateRoutes.all());
  reporter.revise(isAboutTab, diagnostics);
  return placed.filter((tab) => maySee(scopes, tab));
});
