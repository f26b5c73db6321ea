import { childrenOf } from "../data.js";

export const SECRET_KEY: RegExp =
  /(token|secret|password|passphrase|credentials?|authorization|cookie|(api|access|private|[-_])key)s?$/i;

/** OpenClaw's, which its own tools refuse to store. */
export const SECRET_PLACEHOLDER = "__OPENCLAW_REDACTED__";

/** Shorter values are likelier to be words that the text holds by chance. */
export const SHORTEST_SECRET = 6;

/** The strings that stand under a key such as `token` or `apiKey`. */
export const secretsIn = (value: unknown, secret = false): ReadonlyArray<string> =>
  typeof value === "string"
    ? secret
      ? [value]
      : []
    : childrenOf(value).flatMap(([key, child]) =>
        secretsIn(child, typeof key === "number" ? secret : SECRET_KEY.test(key)),
      );

/** The spellings in which a secret turns up in text: as it is, in a URL, and in JSON. */
export const spellingsOf = (secret: string): ReadonlyArray<string> =>
  [secret, secret.replace(/^(Bearer|Basic) /i, "")]
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap((value) => [
      value,
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ v: value }).toString().slice(2),
    ]);
