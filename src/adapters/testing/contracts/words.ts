/** Code branches on words that no random text has, such as a tool's name or "password". These come from its source. */
import { readFileSync } from "node:fs";

const MAX_SOURCE_CHARS = 200_000;
const MAX_WORDS = 200;

const matches = (source: string, pattern: RegExp): ReadonlyArray<string> =>
  [...new Set(Array.from(source.matchAll(pattern), (match) => match.slice(1).find(Boolean) ?? ""))].slice(0, MAX_WORDS);

/** The functions come first, since the number of words is limited. */
export const sourceOf = (functions: ReadonlyArray<unknown>, files: ReadonlyArray<string> = []): string =>
  [...functions.map(String), ...files.slice(0, 20).map((file) => readFileSync(file, "utf8"))]
    .join("\n")
    .slice(0, MAX_SOURCE_CHARS);

/** Short, plain strings: never a path, an address or a command with its arguments, and too short for most keys. */
export const wordsIn = (source: string): ReadonlyArray<string> =>
  matches(source, /["'`]([a-z][\w-]{0,23})["'`]|(?:[(=] ?\/|\|)(?:\\b|\^|\()*([a-z]{2,23})(?=[|)/\\])/gi);

/** Also phrases and slash commands, for text that is only read. */
export const phrasesIn = (source: string): ReadonlyArray<string> =>
  matches(source, /\.(?:includes|startsWith|endsWith)\(["'`]([^"'`\\\n]{1,40})["'`]/g);

/** The names that are read from `params` or `args`. */
export const parameterNamesIn = (source: string): ReadonlyArray<string> =>
  matches(source, /\b(?:params|args)\??\.([a-z]\w{0,31})/gi);

export const keysIn = (source: string): ReadonlyArray<string> => matches(source, /[{,]\s*(\w{1,24}):/g);
