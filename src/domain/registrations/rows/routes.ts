import type { GatewayApi } from "../../contract/gateway.js";
import { covers, routePath } from "../../gateway/routes.js";
import { args, func, object, oneOf, optional, text } from "../../shape.js";
import { SERVING_PASSES } from "../modes.js";
import type { Rows } from "../row.js";

export const routeRows: Rows<Pick<GatewayApi, "registerHttpRoute" | "registerHttpHandler">> = {
  registerHttpRoute: {
    shape: args({
      route: object({
        path: text,
        auth: oneOf("gateway", "plugin"),
        handler: func,
        match: optional(oneOf("exact", "prefix")),
        handleUpgrade: optional(func),
      }),
    }),
    names: ({ path }) => [path.trim()],
    duplicate: "owner-replaces",
    keys: (route) => [`${route.match ?? "exact"} ${routePath(route)}`],
    conflict: ([earlier], [later]) =>
      earlier.auth !== later.auth && (covers(earlier, later) || covers(later, earlier))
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
