import type { IncomingMessage } from "node:http";
import { GRANT_COOKIE, splitCookies } from "../../domain/ui/grant-cookie.js";

/** Takes the grants of plugins' tabs out of a request, so that no handler sees or logs one. Most requests have none. */
export const takeGrants = (request: IncomingMessage): ReadonlyArray<string> | undefined => {
  const { headers } = request;
  if (!headers.cookie?.includes(GRANT_COOKIE)) return undefined;
  const { values, rest } = splitCookies(headers.cookie);
  if (rest) headers.cookie = rest;
  else delete headers.cookie;
  // Node counts on the list's length when it makes `headersDistinct`, so a line is emptied and not removed.
  request.rawHeaders.forEach((text, at, all) => {
    if (at % 2 === 1 && all[at - 1]?.toLowerCase() === "cookie") all[at] = splitCookies(text).rest;
  });
  return values;
};
