import type { Route } from "../../../shell/route.js";

/** A thread is named by its host, its id, and its `sourceHomeId` if it has one. */
export const catalogRoute = (catalogId: string, ...thread: ReadonlyArray<string | undefined>): Route => [
  "sessions",
  "catalogs",
  catalogId,
  ...thread.filter((part) => part !== undefined),
];
