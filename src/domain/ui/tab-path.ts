import { readPath } from "../gateway/paths.js";

/** Whether a browser stays on the gateway's origin with it, and every parser reads it as the same path. */
export const isTabPath = (path: unknown): path is string => {
  if (typeof path !== "string" || /[\\\p{Cc}]/u.test(path)) return false;
  const { malformed, pieces } = readPath(path.replace(/[?#].*/s, ""));
  return path.startsWith("/") && !malformed && !pieces;
};
