import { isRecord, isText } from "../../../../domain/data.js";
import { truncateUtf16Safe } from "../coerce/strings.js";
import { readProviderResponseErrorText } from "./bodies.js";
import { type HeadersLike, redact } from "./redaction.js";

interface ErrorFacts {
  status: number;
  code?: string;
  type?: string;
  body?: string;
  requestId?: string;
  retryAfterMs?: number;
}

interface ErrorOptions {
  /** Their values are masked. Needed only for a response that did not come through the fetch guard. */
  requestHeaders?: HeadersLike;
}

/** `statusCode` and `errorCode` repeat `status` and `code`, since callers look for either. */
export class ProviderHttpError extends Error {
  override name = "ProviderHttpError";
  readonly status: number;
  readonly statusCode: number;
  readonly code?: string;
  readonly errorCode?: string;
  readonly errorType?: string;
  readonly errorBody?: string;
  readonly requestId?: string;
  readonly retryAfterMs?: number;

  constructor(message: string, facts: ErrorFacts) {
    super(message);
    this.status = this.statusCode = facts.status;
    this.code = this.errorCode = facts.code;
    this.errorType = facts.type;
    this.errorBody = facts.body;
    this.requestId = facts.requestId;
    this.retryAfterMs = facts.retryAfterMs;
  }
}

export const truncateErrorDetail = (detail: string, limit = 220): string =>
  detail.length <= limit ? detail : `${truncateUtf16Safe(detail, limit - 1)}…`;

const firstText = (...values: unknown[]): string | undefined => values.find(isText)?.trim();

/** Reads the error shapes of OpenAI, Google, FastAPI and OAuth, which most providers copy. */
const readPayload = (payload: unknown): { detail?: string; code?: string; type?: string } => {
  if (!isRecord(payload)) return {};
  const subject = [payload.error, payload.detail].find(isRecord) ?? payload;
  const description = firstText(subject.error_description, payload.error_description);
  const { message: outer, error, detail } = payload;
  const message = firstText(subject.message, subject.detail, description, outer, error, detail);
  const type = firstText(subject.type);
  const code = firstText(subject.code, subject.status, description && error);
  const tags = [type && `type=${type}`, code && `code=${code}`].filter(isText).join(", ");
  const parts = [message && truncateErrorDetail(redact(message)), tags && `[${redact(tags)}]`];
  return { detail: firstText(parts.filter(isText).join(" ")), code, type };
};

export const formatProviderErrorPayload = (payload: unknown): string | undefined => readPayload(payload).detail;

const parseJson = (text: string, mask: (text: string) => string): unknown => {
  try {
    return JSON.parse(text, (_key, value: unknown) => (typeof value === "string" ? mask(value) : value));
  } catch {
    return undefined;
  }
};

/** A body that fails to arrive leaves the status to speak alone. */
const readFailure = async (response: Response, headers: HeadersLike | undefined) => {
  const text = await readProviderResponseErrorText(response, undefined, headers).catch(() => "");
  // Masked again once decoded, since JSON has many ways to escape a key.
  const payload = parseJson(text, (value) => redact(value, { response, headers }));
  const whole = firstText(payload === undefined ? text : JSON.stringify(payload));
  const body = whole && truncateErrorDetail(whole, 500);
  const { detail = body, code, type } = readPayload(payload);
  return { detail, code, type, body };
};

export const extractProviderErrorDetail = async (response: Response): Promise<string | undefined> =>
  (await readFailure(response, undefined)).detail;

export const extractProviderRequestId = (response: Response): string | undefined =>
  firstText(response.headers.get("x-request-id"), response.headers.get("request-id"));

/** `Retry-After` is a number of seconds, or a date. */
const retryAfterMsOf = (response: Response): number | undefined => {
  const header = response.headers.get("retry-after") ?? "";
  if (/^\d+$/.test(header)) return Number(header) * 1000;
  const ms = header.endsWith(" GMT") ? Date.parse(header) - Date.now() : Number.NaN;
  return Number.isFinite(ms) ? Math.max(ms, 0) : undefined;
};

export const formatProviderHttpErrorMessage = (params: {
  label: string;
  status: number;
  detail?: string;
  requestId?: string;
  statusPrefix?: string;
}): string => {
  const { label, status, detail, requestId, statusPrefix = "" } = params;
  return `${label} (${statusPrefix}${status})${detail ? `: ${detail}` : ""}${requestId ? ` [request_id=${requestId}]` : ""}`;
};

export const createProviderHttpError = async (
  response: Response,
  label: string,
  { statusPrefix, requestHeaders: headers }: ErrorOptions & { statusPrefix?: string } = {},
): Promise<ProviderHttpError> => {
  const id = extractProviderRequestId(response);
  const facts = {
    ...(await readFailure(response, headers)),
    status: response.status,
    requestId: id && redact(id, { response, headers }),
    retryAfterMs: retryAfterMsOf(response),
  };
  return new ProviderHttpError(formatProviderHttpErrorMessage({ ...facts, label, statusPrefix }), facts);
};

export const assertOkOrThrowProviderError = async (
  response: Response,
  label: string,
  options?: ErrorOptions,
): Promise<void> => {
  if (!response.ok) throw await createProviderHttpError(response, label, options);
};

/** The same, with `HTTP` before the status. */
export const assertOkOrThrowHttpError = async (
  response: Response,
  label: string,
  options?: ErrorOptions,
): Promise<void> => {
  if (!response.ok) throw await createProviderHttpError(response, label, { ...options, statusPrefix: "HTTP " });
};
