import type { GatewayApi } from "../../contract/gateway.js";
import type { HttpRoute } from "../../contract/routes.js";
import type { Problem } from "../../diagnostics/diagnostic.js";
import { claimOf, isCallback, isHostPath, isProtected, overlap } from "../../gateway/routes.js";
import { channelsOf } from "../../plugins/channels.js";
import type { Manifest } from "../../plugins/manifest.js";
import { args, func, object, oneOf, optional, type Shape, text } from "../../shape.js";
import { SERVING_PASSES } from "../modes.js";
import type { Rows } from "../row.js";

export const routeShape: Shape = object({
  path: text,
  auth: oneOf("gateway", "plugin"),
  handler: func,
  match: optional(oneOf("exact", "prefix")),
  handleUpgrade: optional(func),
});

/** Why a route would not be served as it asks. A callback of one of `manifest`'s channels is judged once it is served. */
export const reservations = (route: HttpRoute, manifest: Manifest | undefined): ReadonlyArray<Problem> => {
  const claim = claimOf(route);
  if (manifest && isCallback(claim, channelsOf(manifest))) return [];
  const message = isHostPath(claim.key)
    ? `The host answers ${claim.key} itself.`
    : claim.auth === "plugin" && isProtected(claim) && `${claim.key} needs gateway auth, whatever the route says.`;
  return message ? [{ code: "route_reserved", message, fix: "Give the route another path." }] : [];
};

export const routeRows: Rows<Pick<GatewayApi, "registerHttpRoute" | "registerHttpHandler">> = {
  registerHttpRoute: {
    shape: args({ route: routeShape }),
    names: ({ path }) => [path.trim()],
    caveats: ({ manifest }, route) => reservations(route, manifest),
    duplicate: "owner-replaces",
    keys: (route) => [claimOf(route)].map(({ match, key }) => `${match} ${key}`),
    conflict: ([earlier], [later]) =>
      earlier.auth !== later.auth && overlap(claimOf(earlier), claimOf(later))
        ? `overlaps ${earlier.path}, whose auth is "${earlier.auth}"`
        : undefined,
    passes: SERVING_PASSES,
    surface: true,
  },
  registerHttpHandler: {
    shape: args({ handler: func }),
    duplicate: "accumulate",
    surface: true,
    replacedBy: "registerHttpRoute",
  },
};
