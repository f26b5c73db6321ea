import * as Either from "effect/Either";
import { useState } from "preact/hooks";

/** Drops what this browser tab has kept: the secret, and what was typed and not sent. */
export const forgetSession = (): void => {
  Either.try(() => {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith("chela.")) sessionStorage.removeItem(key);
  });
};

/** State that outlasts a reload. Where the browser refuses the page its storage, it lasts as long as the page. */
export const useRemembered = <A>(
  store: "localStorage" | "sessionStorage",
  key: string,
  initial: A,
): [A, (value: A) => void] => {
  const [value, setValue] = useState<A>(
    () => Either.getOrNull(Either.try(() => JSON.parse(window[store].getItem(key) ?? "null") as A | null)) ?? initial,
  );
  const remember = (next: A): void => {
    Either.try(() => window[store].setItem(key, JSON.stringify(next)));
    setValue(next);
  };
  return [value, remember];
};
