/** Keeps credentials out of the text of errors. Servers often echo a key that they refuse. */

export type HeadersLike = NonNullable<RequestInit["headers"]>;

const MASK = "***";

const HARMLESS_HEADERS = new Set([
  "accept",
  "accept-encoding",
  "accept-language",
  "cache-control",
  "content-language",
  "content-type",
  "if-match",
  "if-modified-since",
  "if-none-match",
  "if-unmodified-since",
  "pragma",
  "range",
  "user-agent",
]);

/** Providers name their key headers as they like, so any header not listed may hold one. Takes lower case. */
export const isHarmlessHeader = (name: string): boolean => HARMLESS_HEADERS.has(name);

const SECRET_WORD = "(?:key|token|secret|password|passwd|authorization|cookie|credential|signature)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}$|^auth$|-auth$`, "i");
const JSON_FIELD = new RegExp(`(${SECRET_WORD}\\\\?"\\s*:\\s*\\\\?")([^"\\\\]+)`, "gi");

/** Each matches a prefix to keep, then a secret. */
const SECRET_SHAPES = [
  JSON_FIELD,
  new RegExp(`(${SECRET_WORD}=)[^\\s&"'\\\\]+`, "gi"),
  /(\b(?:Bearer|Basic) +)(?![a-z]+\b(?![\w.~+/=-]))[\w.~+/=-]{8,}/g,
  /(:\/\/)[^\s/@"]+(?=@)/g,
  /()\b(?:(?:sk|pplx|tvly|xai|fc|xox[a-z])-|(?:gsk|hf|gh[a-z])_|AIza)[\w-]{16,}/g,
];

/** Masking a short value that is no credential, such as a version, would only garble the text. */
const secretsInHeaders = (headers: HeadersLike): string[] =>
  (Symbol.iterator in headers ? [...headers] : Object.entries(headers)).flatMap(([name = "", raw = ""]) => {
    const value = String(raw).trim();
    if (isHarmlessHeader(name.toLowerCase()) || (!SECRET_NAME.test(name) && value.length < 8)) return [];
    const [, scheme = "", token = ""] = /^(\w+) +(\S+)$/.exec(value) ?? [];
    const login = scheme.toLowerCase() === "basic" ? Buffer.from(token, "base64").toString() : "";
    return [value, token, login, login.slice(login.indexOf(":") + 1)];
  });

/** Lives as long as each response, so it is no host's state. */
const sentWith = new WeakMap<Response, string[]>();

/** Lets errors about a response be masked even when the plugin does not say what it sent. */
export const rememberRequest = (response: Response, request: { url: URL; headers: Headers; body?: unknown }): void => {
  const { url, headers, body } = request;
  const inQuery = [...url.searchParams].filter(([name]) => SECRET_NAME.test(name)).map(([, value]) => value);
  const inBody = typeof body === "string" ? [...body.matchAll(JSON_FIELD)].map(([, , value = ""]) => value) : [];
  sentWith.set(response, [...secretsInHeaders(headers), ...inQuery, ...inBody]);
};

const spellingsOf = (secret: string): string[] => {
  const json = JSON.stringify(secret).slice(1, -1);
  const form = new URLSearchParams({ "": secret }).toString().slice(1);
  return [secret, json, json.replaceAll("/", "\\/"), form, form.replaceAll("+", "%20")];
};

/** Masks the longest ending that is the start of a secret. `secrets` come longest first. */
const maskCutEnd = (text: string, secrets: readonly string[]): string => {
  for (let start = Math.max(text.length - (secrets[0]?.length ?? 0), 0); start < text.length; start++) {
    if (secrets.some((secret) => secret.startsWith(text.slice(start)))) return text.slice(0, start) + MASK;
  }
  return text;
};

/** Masks the request's credentials, and whatever else looks like one. `cut` text may end in half of one. */
export const redact = (
  text: string,
  { response, headers = {}, cut = false }: { response?: Response; headers?: HeadersLike; cut?: boolean } = {},
): string => {
  const secrets = [...((response && sentWith.get(response)) ?? []), ...secretsInHeaders(headers)]
    .filter((secret) => secret !== "")
    .flatMap(spellingsOf)
    .sort((a, b) => b.length - a.length);
  const whole = secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  const known = cut ? maskCutEnd(whole, secrets) : whole;
  return SECRET_SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), known);
};

export const redactProviderResponseErrorText = (text: string, headers: HeadersLike): string =>
  redact(text, { headers });
