/** Which routes a request reaches, and whether it must sign in first. */
import type { HttpRoute } from "../contract/routes.js";
import { isUnder, mayLeadTo, readPath, routeKey } from "./paths.js";

/** The requests that a route takes, and who checks them. */
export interface Claim {
  /** As it was registered. */
  readonly path: string;
  readonly key: string;
  readonly match: "exact" | "prefix";
  readonly auth: HttpRoute["auth"];
}

export const claimOf = ({ path, match, auth }: Pick<HttpRoute, "path" | "match" | "auth">): Claim => ({
  path: path.trim(),
  key: routeKey(path),
  match: match ?? "exact",
  auth,
});

/** The host's own paths, and whether each needs auth. Spelt just so they are the host's, whatever a plugin registers. */
export const HOST_PATHS = {
  "/health": false,
  "/healthz": false,
  "/ready": false,
  "/readyz": false,
  "/startup": false,
  "/startupz": false,
  "/tools/invoke": true,
  "/rpc": true,
} as const;

export type HostPath = keyof typeof HOST_PATHS;

export const isHostPath = (path: string): path is HostPath => Object.hasOwn(HOST_PATHS, path);

export const isGuarded = (path: HostPath): boolean => HOST_PATHS[path];

/** These need gateway auth in any spelling, whoever answers them, but for the callbacks that a channel opens. */
const PROTECTED: ReadonlyArray<Claim> = [
  claimOf({ path: "/api/channels", match: "prefix", auth: "gateway" }),
  ...Object.entries(HOST_PATHS).flatMap(([path, guarded]) => (guarded ? [claimOf({ path, auth: "gateway" })] : [])),
];

export const takes = (claim: Pick<Claim, "key" | "match">, key: string): boolean =>
  claim.match === "prefix" ? isUnder(key, claim.key) : key === claim.key;

/** Some request would reach both. */
export const overlap = (one: Claim, other: Claim): boolean => takes(one, other.key) || takes(other, one.key);

export const isProtected = ({ key }: Claim): boolean => PROTECTED.some((claim) => takes(claim, key));

/** A route that checks its own callers, in the part of `/api/channels` that belongs to one of `channels`. */
export const isCallback = ({ key, auth }: Claim, channels: ReadonlyArray<string>): boolean =>
  auth === "plugin" && channels.some((id) => isUnder(key, `/api/channels/${id.toLowerCase()}`));

export interface Match<R> {
  /** In the order in which they are tried: the exact route, then prefixes from the longest. */
  readonly routes: ReadonlyArray<R>;
  /** The caller must sign in first, even if there is no route. */
  readonly guarded: boolean;
  /** It is open for its one route, and for no other handler. */
  readonly isOpened?: true;
}

/**
 * Gives the function that matches a request's target, without its query, against `routes`. One of them that is `opened`
 * needs no secret where it is spelt just as it was registered, and no other route is then tried.
 */
export const makeMatcher = <R extends Claim>(
  routes: ReadonlyArray<R>,
  opened: ReadonlyArray<R> = [],
): ((path: string) => Match<R>) => {
  const ordered = routes.toSorted(
    (a, b) => b.key.length - a.key.length || Number(a.match === "prefix") - Number(b.match === "prefix"),
  );
  const guards = [...PROTECTED, ...routes].filter(({ auth }) => auth === "gateway");
  const match = (path: string): Match<R> => {
    const { key, malformed, pieces } = readPath(path);
    return {
      routes: ordered.filter((route) => takes(route, key)),
      guarded: malformed || guards.some((guard) => takes(guard, key) || (pieces && mayLeadTo(pieces, guard.key))),
    };
  };

  // Most requests spell a path as its route does. Only those spellings are remembered, so that memory is bounded.
  const known = new Map<string, Match<R> | undefined>(routes.map(({ path }) => [path, undefined]));
  for (const route of opened) known.set(route.path, { routes: [route], guarded: false, isOpened: true });
  return (path) => {
    const remembered = known.get(path);
    if (remembered) return remembered;
    const found = match(path);
    if (known.has(path)) known.set(path, found);
    return found;
  };
};
