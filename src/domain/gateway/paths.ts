/** What a request's target means as a path. A route and a request meet when their keys are equal. */

interface PathReading {
  /** Decoded and in lower case, with no dot segment, and no doubled or trailing slash. */
  readonly key: string;
  /** Badly encoded, or holds a control character: there is no telling what a handler would make of it. */
  readonly malformed: boolean;
  /**
   * Set when parsers would disagree about the path, because it has dot segments or `;` parameters, or may start with
   * a host's name. Whatever path one of them arrives at is made of some of these, in this order.
   */
  readonly pieces?: ReadonlyArray<string>;
}

const MAX_DECODINGS = 8;

const PLAIN = /^(?:\/[\w~-][\w.~-]*)+$/;
const SCHEME_AND_HOST = /^[a-z][a-z\d+.-]*:\/\/[^/\\#]*/i;

/** A handler, or a server behind it, may decode again what was decoded once. */
const decodeFully = (path: string): { readonly text: string; readonly malformed: boolean } => {
  let text = path;
  try {
    for (let pass = 0; pass < MAX_DECODINGS && text.includes("%"); pass++) text = decodeURIComponent(text);
  } catch {
    // What is left undecoded marks it as malformed.
  }
  return { text: text.toLowerCase(), malformed: /[%\p{Cc}]/u.test(text) };
};

const split = (text: string): ReadonlyArray<string> =>
  text
    .split(/[/\\?#]/)
    .map((piece) => piece.trim())
    .filter(Boolean);

const keyOf = (decoded: string): string => {
  const segments: string[] = [];
  for (const piece of split(decoded.split(/[?#]/, 1)[0] ?? "")) {
    if (piece === "..") segments.pop();
    else if (piece !== ".") segments.push(piece);
  }
  return `/${segments.join("/")}`;
};

export const withoutQuery = (target: string): string => {
  const end = target.indexOf("?");
  return end === -1 ? target : target.slice(0, end);
};

/** The key of a route's path. */
export const routeKey = (path: string): string => keyOf(decodeFully(path).text);

/** `path` is a request's target without its query. */
export const readPath = (path: string): PathReading => {
  if (PLAIN.test(path)) return { key: path.toLowerCase(), malformed: false };
  const { text, malformed } = decodeFully(path);
  // A servlet container drops what follows a semicolon, to the next slash.
  const pieces = split(text).flatMap((piece) => (piece.includes(";") ? [piece.replace(/;.*/s, ""), piece] : piece));
  const ambiguous =
    !/^\/(?![/\\])/.test(text) || text.includes(";") || pieces.some((piece) => piece === "." || piece === "..");
  return { key: routeKey(path.replace(SCHEME_AND_HOST, "")), malformed, pieces: ambiguous ? pieces : undefined };
};

/** Whether a parser could arrive at `key`, or at a path under it, by dropping some of `pieces`. */
export const mayLeadTo = (pieces: ReadonlyArray<string>, key: string): boolean => {
  const wanted = split(key);
  let found = 0;
  for (const piece of pieces) if (piece === wanted[found]) found++;
  return found === wanted.length;
};

/** Whether `key` is `prefix`, or lies under it by whole segments. */
export const isUnder = (key: string, prefix: string): boolean =>
  key.startsWith(prefix) && (prefix === "/" || key.length === prefix.length || key[prefix.length] === "/");
