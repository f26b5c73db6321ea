import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import { isRecord } from "../data.js";
import type { Address, Endpoint, LocalEndpoint } from "./server.js";

const LIMITS = { urlChars: 16_384, headers: 100, headerChars: 65_536 } as const;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]{1,256}$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** These frame the request, so they are the transport's to set. */
const FRAMING = /^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

const parseUrl = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

/** The reason names a header only once the name is known to be one, since a name may be a misplaced secret. */
export const checkHeaders = (value: unknown): Either.Either<Address["headers"], string> => {
  if (value === undefined || value === null) return Either.right({});
  // A `Headers` or a `Map` has no keys of its own, and would read as no credentials.
  if (!isRecord(value) || Symbol.iterator in value) return Either.left("headers must be a plain object");
  const given = Object.entries(value).filter(([, text]) => text !== undefined);
  if (given.length > LIMITS.headers) return Either.left(`headers has over ${LIMITS.headers} entries`);
  const headers = new Map<string, readonly [string, string]>();
  let room: number = LIMITS.headerChars;
  for (const [name, written] of given) {
    if (!HEADER_NAME.test(name)) return Either.left("headers has a name that HTTP does not allow");
    if (FRAMING.test(name)) return Either.left(`the header ${name} cannot be set`);
    if (headers.has(name.toLowerCase())) return Either.left(`the header ${name} is given twice`);
    if (!["string", "number", "boolean"].includes(typeof written)) {
      return Either.left(`the header ${name} must be a string`);
    }
    const text = String(written).trim();
    room -= name.length + text.length;
    if (room < 0) return Either.left(`headers has over ${LIMITS.headerChars} characters`);
    if (!HEADER_VALUE.test(text)) {
      return Either.left(`the header ${name} has a line break, or another character that HTTP does not allow`);
    }
    headers.set(name.toLowerCase(), [name, text]);
  }
  return Either.right(Object.fromEntries(headers.values()));
};

const checkUrl = (value: unknown): Either.Either<string, string> => {
  if (typeof value !== "string") return Either.left("url must be a string");
  if (value.length > LIMITS.urlChars) return Either.left(`url has over ${LIMITS.urlChars} characters`);
  const url = value.trim();
  // The URL parser drops tabs and line breaks, and would quietly make another address of it.
  return /^https?:\/\/\P{Cc}+$/iu.test(url) && URL.canParse(url)
    ? Either.right(url)
    : Either.left("url must be an http or https URL");
};

/** A copy of `{ url, headers? }`, or a reason that shows nothing of the URL or of a header's value. */
export const checkAddress = (value: unknown): Either.Either<Address, string> =>
  isRecord(value)
    ? Either.all({ url: checkUrl(value.url), headers: checkHeaders(value.headers) })
    : Either.left("it must be an object with a url");

const withDecoded = (text: string): ReadonlyArray<string> => [
  text,
  Either.getOrElse(
    Either.try(() => decodeURIComponent(text)),
    () => text,
  ),
];

const afterFirst = (text: string, mark: string): string => text.slice(text.indexOf(mark) + 1);

const SHORTEST_KEY_IN_PATH = 16;

const secretsInUrl = (text: string): ReadonlyArray<string> => {
  const url = parseUrl(text);
  if (!url) return [];
  const userinfo = [url.username, url.password].flatMap(withDecoded);
  // As it was written, and as the parser escapes it.
  const queries = [/\?([^#]*)/.exec(text)?.[1] ?? "", url.search.slice(1)];
  return [
    ...userinfo,
    ...(url.username || url.password ? [Encoding.encodeBase64(`${userinfo[1]}:${userinfo[3]}`)] : []),
    ...queries.flatMap((query) => query.split("&")).flatMap((pair) => withDecoded(afterFirst(pair, "="))),
    ...url.searchParams.values(),
    // Hosted servers often have the key in the path.
    ...(/^https?:$/.test(url.protocol) ? url.pathname.split("/") : [])
      .filter((step) => step.length >= SHORTEST_KEY_IN_PATH)
      .flatMap(withDecoded),
  ];
};

/** To mask `application/json` in every log would hide nothing. */
const PUBLIC_HEADER = /^(accept(-encoding|-language)?|content-type|mcp-protocol-version)$/i;

const secretsInHeader = ([name, value]: readonly [string, string]): ReadonlyArray<string> => {
  if (PUBLIC_HEADER.test(name)) return [];
  if (/^cookie$/i.test(name)) return [value, ...value.split(";").map((pair) => afterFirst(pair, "=").trim())];
  const [, scheme = "", token = ""] = /^([\w-]+) +(.+)$/.exec(value) ?? [];
  const login = /^basic$/i.test(scheme) ? Either.getOrElse(Encoding.decodeBase64String(token), () => "") : "";
  return [value, token, login, afterFirst(login, ":")];
};

const CREDENTIAL_NAME =
  /token|secret|passw|passphrase|credential|authorization|cookie|keys?$|(^|[-_])(pat|pass|pwd|auth|dsn)$/i;

/** `--name=value`, `--name value`, `NAME=value` and `Name: value`, as a name and a value. */
const settingsIn = (words: ReadonlyArray<string>): ReadonlyArray<readonly [string, string]> =>
  words.flatMap((word, index) => {
    const [, name, value] = /^([\w-]+)[=:] *(.+)$/s.exec(word) ?? [];
    if (name && value) return [[name, value] as const];
    const next = words[index + 1];
    return word.startsWith("-") && next && !next.startsWith("-") ? [[word, next] as const] : [];
  });

const secretsOfProgram = ({ command, args, env }: LocalEndpoint): ReadonlyArray<string> => {
  // A whole command line is often written as the command.
  const words = [...command.split(/\s+/), ...args];
  return [
    ...[...Object.entries(env), ...settingsIn(words)]
      .filter(([name]) => CREDENTIAL_NAME.test(name))
      .flatMap(secretsInHeader),
    ...[...Object.values(env), ...words].flatMap(secretsInUrl),
  ];
};

/** What must be masked in logs and errors. */
export const secretsOf = (endpoint: Endpoint | Address): ReadonlyArray<string> => {
  const found =
    "url" in endpoint
      ? [...secretsInUrl(endpoint.url), ...Object.entries(endpoint.headers).flatMap(secretsInHeader)]
      : secretsOfProgram(endpoint);
  return [...new Set(found)].filter(Boolean);
};
