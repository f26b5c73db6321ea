/** Secrets that nobody told the host about, found by how they look. */

export const MASK = "***";

const NAME = "(?:token|secret|password|passwd|passphrase|(?:api|access|private|secret)[-_]?key)";

/** Each matches a prefix to keep, then a secret. None backtracks far, since the text is a plugin's. */
const SHAPES = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\s\S]*?(?=-----END |$)/g,
  /((?:authorization|cookie)\\?["']?[ \t]?(?:=>|[:=])[ \t]?\\?["'])[^"'\\\n]+/gi,
  /(\b(?:authorization|cookie): ?)(?=(?:Bearer|Basic|Bot|Token) [\w+/]|[\w.-]+=|\w+ \S*\d)[^\n"']+/gi,
  new RegExp(`(${NAME}\\\\?["']?[ \\t]?[:=][ \\t]?\\\\?")(?:[^"\\\\\\n]|\\\\[^"\\n]){1,4096}`, "gi"),
  new RegExp(`(${NAME}'?[ \\t]?(?:=>|[:=])[ \\t]?')[^'\\n]+`, "gi"),
  new RegExp(`((?:${NAME}|[?&](?:key|auth|jwt|sig|(?:x-\\w{1,8}-)?signature))=)[^\\s&"'\\\\]+`, "gi"),
  // After a colon, a flag or a scheme, prose is as likely as a secret, so the value must have a digit.
  new RegExp(`(${NAME}: ?|--[a-z-]{0,20}${NAME} |\\bBearer )(?=[^\\s"',]{0,64}\\d)[^\\s"',\\\\]{8,}`, "gi"),
  /(:\/\/[^\s/:@"]{0,256}:)[^\s/"]+(?=@)/g,
  // Whoever knows the address of a chat's webhook may post to it.
  /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/)[\w/-]+/g,
  /()(?<![\w-])(?:(?:sk|pplx|tvly|xai|xox[a-z]|xapp|glpat)-|(?:[rs]k_(?:live|test)|gsk|hf|npm|gh[a-z]|github_pat)_|AIza|A[KS]IA)(?=[\w-]{0,64}[A-Z\d])[\w-]{16,}/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  // A Telegram bot's token, which stands in the path of every request to it.
  /((?<!\d)\d{6,12}:)AA[\w-]{30,}/g,
];

export const maskShapes = (text: string): string =>
  SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), text);

/** An entry of `logging.redactPatterns`: `/pattern/flags`, or a bare pattern, which ignores case. */
export const compilePattern = (source: string): RegExp | undefined => {
  const [, body = source, flags = "i"] = /^\/(.+)\/([dgimsuv]*)$/s.exec(source) ?? [];
  try {
    return new RegExp(body, flags.includes("g") ? flags : `${flags}g`);
  } catch {
    return undefined;
  }
};

export const maskPatterns = (text: string, patterns: ReadonlyArray<RegExp>): string =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, (match) => match && MASK), text);
