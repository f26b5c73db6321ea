/** Reading a response without letting the server decide how much memory that takes. */
import { isRecord } from "../../../../domain/data.js";
import { type HeadersLike, redact } from "./redaction.js";
import { type BodyTimeouts, readResponsePrefix } from "./streams.js";

const ERROR_BYTES = 16 * 1024;
const BODY_BYTES = 16 * 1024 * 1024;

export interface BodyLimit extends BodyTimeouts {
  maxBytes?: number;
  onOverflow?(overflow: { size: number; maxBytes: number; res: Response }): Error;
}

/** Reads UTF-8, and all of it unless `maxBytes` is positive. A character that the limit splits is left out. */
export const readResponseText = async (
  response: Response,
  { maxBytes = 0 }: BodyLimit = {},
): Promise<{ text: string; truncated: boolean; bytesRead: number }> => {
  const { bytes, truncated } = await readResponsePrefix(response, maxBytes > 0 ? maxBytes : Number.POSITIVE_INFINITY);
  return { text: new TextDecoder().decode(bytes, { stream: truncated }), truncated, bytesRead: bytes.length };
};

export const readResponseTextLimited = async (response: Response, limitBytes = ERROR_BYTES): Promise<string> =>
  limitBytes > 0 ? (await readResponseText(response, { maxBytes: limitBytes })).text : "";

/** The start of an error's body, with credentials masked. */
export const readProviderResponseErrorText = async (
  response: Response,
  limitBytes = ERROR_BYTES,
  headers?: HeadersLike,
): Promise<string> => {
  if (limitBytes <= 0) return "";
  const { text, truncated } = await readResponseText(response, { maxBytes: limitBytes });
  return redact(text, { response, headers, cut: truncated });
};

const readWhole = async (response: Response, label: string, kind: string, limit?: BodyLimit): Promise<Buffer> => {
  const maxBytes = limit?.maxBytes ?? BODY_BYTES;
  const { bytes, size, truncated } = await readResponsePrefix(response, maxBytes, limit);
  if (!truncated) return bytes;
  throw (
    limit?.onOverflow?.({ size, maxBytes, res: response }) ??
    new Error(`${label}: the ${kind} response is over the limit of ${maxBytes} bytes`)
  );
};

const malformed = (label: string, kind: string, why: string): Error =>
  new Error(`${label}: malformed ${kind} response (${why})`);

export const readProviderTextResponse = async (response: Response, label: string, limit?: BodyLimit): Promise<string> =>
  new TextDecoder().decode(await readWhole(response, label, "text", limit));

/** The parser's error quotes the body, so it is never passed on, with or without `requestHeaders`. */
export const readProviderJsonResponse = async <T>(
  response: Response,
  label: string,
  options?: BodyLimit & { requestHeaders?: HeadersLike },
): Promise<T> => {
  const bytes = await readWhole(response, label, "JSON", options);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw malformed(label, "JSON", "it does not parse");
  }
};

export const readProviderJsonObjectResponse = async (
  response: Response,
  label: string,
  limit?: BodyLimit,
): Promise<Record<string, unknown>> => {
  const payload = await readProviderJsonResponse(response, label, limit);
  if (!isRecord(payload)) throw malformed(label, "JSON", "it is not an object");
  return payload;
};

export const readProviderJsonArrayFieldResponse = async (
  response: Response,
  label: string,
  field: string,
  limit?: BodyLimit,
): Promise<unknown[]> => {
  const list = (await readProviderJsonObjectResponse(response, label, limit))[field];
  if (!Array.isArray(list)) throw malformed(label, "JSON", `"${field}" is not an array`);
  return list;
};

const BINARY_TYPES: Readonly<Record<string, RegExp>> = {
  audio: /^(?:audio\/[\w.+-]+|application\/ogg|(?:application|binary)\/octet-stream)$/,
  video: /^(?:video\/[\w.+-]+|application\/ogg|(?:application|binary)\/octet-stream)$/,
};

/** Catches the error page that some providers send with a 200. A response that names no type passes. */
export const assertProviderBinaryResponseContent = (response: Response, label: string, kind = "binary"): void => {
  const type = response.headers
    .get("content-type")
    ?.replace(/(?<!\s)\s*;.*/, "")
    .toLowerCase();
  if (type === undefined || (BINARY_TYPES[kind]?.test(type) ?? !/^text\/|[/+]json$/.test(type))) return;
  response.body?.cancel().catch(() => {});
  throw malformed(label, kind, "its content type is of another kind");
};

export const readProviderBinaryResponse = async (
  response: Response,
  label: string,
  kind = "binary",
  limit?: BodyLimit,
): Promise<Buffer> => {
  assertProviderBinaryResponseContent(response, label, kind);
  const bytes = await readWhole(response, label, kind, limit);
  if (bytes.length === 0) throw malformed(label, kind, "it is empty");
  return bytes;
};
