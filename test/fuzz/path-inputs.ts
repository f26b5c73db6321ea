import { posix } from "node:path";
import * as Either from "effect/Either";
import * as fc from "effect/FastCheck";
import { mutatedText, oneOf } from "./inputs.js";

const TOKENS = [
  ..."/\\.;#%\t ",
  "//",
  "/.",
  "/..",
  "/x/..",
  "/..;",
  ";a",
  "%2f",
  "%5C",
  "%2e",
  "/%2e%2E",
  "%252f",
  "%00",
  "%20",
  "%23",
  "%3f",
  "%c0%af",
];
const encode = (letter: string) => `%${letter.charCodeAt(0).toString(16).padStart(2, "0")}`;

/** These paths, with letters in upper case or encoded, and with what parsers disagree about put in. */
export const spellingsOf = (...paths: string[]) =>
  mutatedText(
    fc
      .tuple(oneOf("", "", "", "/x/..", "//localhost", "http://localhost"), oneOf(...paths), fc.array(fc.nat(9)))
      .map(([start, path, ways]) => {
        const spell = (letter: string, at: number) =>
          [letter, letter.toUpperCase(), encode(letter), encode(letter).replace("%", "%25")][ways[at]] ?? letter;
        return start + path.replace(/[^/]/g, spell);
      }),
    TOKENS,
  );

const byUrl = (path: string) => new URL(path, "http://localhost").pathname;
const PARSERS: ReadonlyArray<(path: string) => string> = [
  byUrl,
  (path) => decodeURIComponent(byUrl(path)),
  (path) => byUrl(decodeURIComponent(path)),
  (path) => byUrl(decodeURIComponent(decodeURIComponent(path))),
  (path) => byUrl(path.replace(/;[^/]*/g, "")),
];

/** What handlers, and servers behind them, may take a path for. */
export const readingsOf = (path: string) =>
  PARSERS.flatMap((parse) => Either.getOrUndefined(Either.try(() => parse(path))) ?? []).map((reading) =>
    posix
      .normalize(reading)
      .toLowerCase()
      .replace(/(.)\/$/, "$1"),
  );
