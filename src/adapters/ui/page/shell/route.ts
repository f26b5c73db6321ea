import * as Either from "effect/Either";
import { useLayoutEffect, useState } from "preact/hooks";

/** The screen, then what it shows. It lives in the fragment, so the gateway serves one page and logs no name. */
export type Route = ReadonlyArray<string>;

export const linkTo = (...route: Route): string =>
  `#/${route.map((part) => encodeURIComponent(part.toWellFormed())).join("/")}`;

export const goTo = (...route: Route): void => location.assign(linkTo(...route));

const current = (): Route =>
  location.hash
    .split("/")
    .slice(1)
    .filter(Boolean)
    .map((part) =>
      Either.getOrElse(
        Either.try(() => decodeURIComponent(part)),
        () => part,
      ),
    );

export const useRoute = (): Route => {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
};
