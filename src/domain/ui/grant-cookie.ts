/** How grants travel. A gateway reads this much even with its page off, to keep them from plugins. */

export const GRANT_COOKIE = "chela_tab_";

/** The name in the query of a request that only asks whether its cookie came along. */
export const PROBE = "chela-grant-probe";

/**
 * What a sandboxed frame asks for counts as cross-site, so only `SameSite=None` reaches it. `Partitioned` keeps it from
 * other sites' pages, and lets it through where third parties' cookies are blocked. No time at all drops it.
 */
export const grantCookie = (id: string, path: string, value: string, ms: number): string =>
  `${GRANT_COOKIE}${id}=${value}; Path=${path}; Max-Age=${ms / 1000}; HttpOnly; Secure; SameSite=None; Partitioned`;

/** A `Cookie` header's grants, and the header without them. */
export const splitCookies = (header: string): { readonly values: ReadonlyArray<string>; readonly rest: string } => {
  const pairs = header.split(";").map((pair) => pair.trim());
  return {
    values: pairs.filter((pair) => pair.startsWith(GRANT_COOKIE)).map((pair) => pair.slice(pair.indexOf("=") + 1)),
    rest: pairs.filter((pair) => pair && !pair.startsWith(GRANT_COOKIE)).join("; "),
  };
};
