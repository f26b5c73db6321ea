import type { HttpRoute } from "../contract/routes.js";

/** Routes ignore letter case and a trailing slash. */
export const routePath = ({ path }: HttpRoute): string =>
  `/${path.trim().toLowerCase().split("/").filter(Boolean).join("/")}`;

export const covers = (outer: HttpRoute, inner: HttpRoute): boolean =>
  routePath(outer) === routePath(inner) ||
  (outer.match === "prefix" && routePath(inner).startsWith(routePath(outer).replace(/\/?$/, "/")));
