/** Which of plugins' tabs a client is shown, and which route stands behind each. */
import type { ControlUiDescriptor } from "../contract/sessions.js";
import { isText } from "../data.js";
import { about, type Diagnostic, type Problem } from "../diagnostics/diagnostic.js";
import { holdsScope } from "../gateway/events.js";
import { type PlacedRoute, settleRoutes } from "../gateway/late-routes.js";
import { routeKey } from "../gateway/paths.js";
import { makeMatcher } from "../gateway/routes.js";
import { labelOf } from "../registrations/judge.js";
import { registered } from "../registrations/registry.js";
import type { Snapshot } from "../registrations/snapshot.js";
import type { Reach } from "./grant.js";
import { isTabPath } from "./tab-path.js";

/** As OpenClaw's hello has it. */
export interface Tab {
  readonly pluginId: string;
  readonly id: string;
  readonly label: string;
  readonly description?: string;
  readonly icon?: string;
  readonly path?: string;
  readonly group?: "control" | "agent";
  readonly order?: number;
  readonly requiresGatewayAuth?: true;
}

export interface PlacedTab extends Pick<ControlUiDescriptor, "requiredScopes"> {
  readonly tab: Tab;
  /** For a protected tab: what its grant opens, and the path of its cookie. */
  readonly lock?: { readonly reach: Reach; readonly cookiePath: string };
}

export const maySee = (held: ReadonlyArray<string>, { requiredScopes }: Pick<PlacedTab, "requiredScopes">): boolean =>
  (requiredScopes ?? []).every((scope) => holdsScope(held, scope));

export const isAboutTab = ({ code }: Diagnostic): boolean => code === "tab_hidden" || code === "tab_unserved";

/** A browser compares a cookie's path letter by letter, so the root is spelt as the frame will ask for it. */
const cookiePathOf = (pathname: string, root: string): string => {
  const segments = pathname.split("/");
  const starts = segments.map((_segment, last) => segments.slice(0, last + 1).join("/") || "/");
  return starts.find((start) => routeKey(start) === root) ?? pathname;
};

const inOrder = ({ tab: a }: PlacedTab, { tab: b }: PlacedTab): number =>
  (a.order ?? 0) - (b.order ?? 0) || a.label.localeCompare(b.label, "en") || a.id.localeCompare(b.id, "en");

/** The tabs of the live plugins in their order, and what is wrong with any. `added` are the routes from the SDK. */
export const placeTabs = (
  snapshot: Snapshot,
  added: ReadonlyArray<PlacedRoute>,
): { readonly placed: ReadonlyArray<PlacedTab>; readonly diagnostics: ReadonlyArray<Diagnostic> } => {
  const { registry } = snapshot;
  const given = registered(registry, "registerControlUiDescriptor").filter(({ args }) => args[0].surface === "tab");
  const placed: PlacedTab[] = [];
  const diagnostics: Diagnostic[] = [];
  if (given.length === 0) return { placed, diagnostics };
  const match = makeMatcher(settleRoutes(snapshot, added).served);

  for (const { owner, method, names, args } of given) {
    const [{ label, name, description, icon, path, group, order, requiredScopes }] = args;
    const [id = ""] = names;
    const warn = (problem: Problem): void =>
      void diagnostics.push(about(owner, "warn", problem, labelOf(method, names)));
    const tab: Tab = {
      pluginId: owner.id,
      id,
      label: [label, name].find(isText) ?? id,
      ...(isText(description) && { description }),
      ...(isText(icon) && { icon }),
      ...(group && { group }),
      ...(Number.isFinite(order) && { order }),
    };
    if (!isTabPath(path)) {
      placed.push({ tab, requiredScopes });
      continue;
    }

    const { pathname } = new URL(path, "http://gateway");
    const { routes, guarded } = match(pathname);
    const [route] = routes;
    if (route && guarded && route.pluginId !== owner.id) {
      const message = `The tab is hidden: ${path} is a protected route of the plugin "${route.pluginId}".`;
      warn({ code: "tab_hidden", message, fix: "Aim the tab at a route of its own plugin." });
    } else if (route && guarded) {
      const reach = { pluginId: owner.id, key: route.key, match: route.match };
      const lock = { reach, cookiePath: cookiePathOf(pathname, route.key) };
      placed.push({ tab: { ...tab, path, requiresGatewayAuth: true }, requiredScopes, lock });
    } else {
      placed.push({ tab: { ...tab, path }, requiredScopes });
      if (route || registered(registry, "registerHttpHandler").some((other) => other.owner === owner)) continue;
      const fix = "Register a route for that path. One that a service adds counts once the service has started.";
      warn({ code: "tab_unserved", message: `The tab shows nothing: no route serves ${path}.`, fix });
    }
  }
  return { placed: placed.sort(inOrder), diagnostics };
};
