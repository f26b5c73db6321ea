/** Which failures of a connection are worth another try. */
import { asRecord } from "../coerce/records.js";
import { readStringValue } from "../coerce/strings.js";
import { collectErrorGraphCandidates, extractErrorCode, readErrorName } from "../errors/inspect.js";

const BEFORE_CONNECTING = ["ECONNREFUSED", "ENETUNREACH", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
const MAYBE_DELIVERED = [
  "ECONNRESET",
  "EPIPE",
  "ETIMEDOUT",
  "UND_ERR_SOCKET",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
];
const CODES = [
  ...BEFORE_CONNECTING,
  ...MAYBE_DELIVERED,
  "EADDRNOTAVAIL",
  "ECONNABORTED",
  "EHOSTUNREACH",
  "ENETDOWN",
  "EPROTO",
  "ESOCKETTIMEDOUT",
  "UND_ERR_DNS_RESOLVE_FAILED",
  "UND_ERR_CONNECT",
  "ERR_HTTP2_INVALID_SESSION",
  "ERR_SSL_WRONG_VERSION_NUMBER",
  "ERR_SSL_PROTOCOL_RETURNED_AN_ERROR",
];

/** What Node, undici and the system's resolver say when they give no code. */
const WORDS = new RegExp(
  `\\b(?:${CODES.join("|")})\\b|fetch failed$|socket hang up|getaddrinfo|network (?:error|is unreachable|socket disconnected)|failure in name resolution`,
  "i",
);

/** After a "pre-connect" failure nothing was sent, so even a message can be sent again. */
export const classifyTransientNetworkErrorCode = (code?: string): "pre-connect" | "ambiguous" | undefined => {
  const name = code?.trim().toUpperCase() ?? "";
  if (BEFORE_CONNECTING.includes(name)) return "pre-connect";
  return MAYBE_DELIVERED.includes(name) ? "ambiguous" : undefined;
};

const wrappedBy = (error: object): unknown[] => {
  const { cause, reason, original, error: inner, data, errors } = asRecord(error);
  return [cause, reason, original, inner, data, ...(Array.isArray(errors) ? errors : [])];
};

export const isTransientNetworkError = (error: unknown): boolean =>
  collectErrorGraphCandidates(error, wrappedBy).some(
    (one) =>
      CODES.includes(extractErrorCode(one)?.trim().toUpperCase() ?? "") ||
      /^(?:Abort|(?:Connect|Headers|Body)?Timeout)Error$/.test(readErrorName(one)) ||
      WORDS.test(readStringValue(asRecord(one).message) ?? ""),
  );
