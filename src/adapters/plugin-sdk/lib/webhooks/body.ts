/** Reading a request's body within limits of size and time. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { resolveIntegerOption } from "../coerce/bounds.js";
import { resolveTimerTimeoutMs } from "../timing/delays.js";
import { sendHttpRequestRejection } from "./connection.js";

export const DEFAULT_WEBHOOK_MAX_BODY_BYTES = 1024 * 1024;

export const DEFAULT_WEBHOOK_BODY_TIMEOUT_MS = 30_000;

const FAULTS = {
  PAYLOAD_TOO_LARGE: { statusCode: 413, message: "PayloadTooLarge", text: "Payload too large" },
  REQUEST_BODY_TIMEOUT: { statusCode: 408, message: "RequestBodyTimeout", text: "Request body timeout" },
  CONNECTION_CLOSED: { statusCode: 400, message: "RequestBodyConnectionClosed", text: "Connection closed" },
} as const;

export type RequestBodyLimitErrorCode = keyof typeof FAULTS;

export class RequestBodyLimitError extends Error {
  override readonly name = "RequestBodyLimitError";
  readonly code: RequestBodyLimitErrorCode;
  readonly statusCode: number;
  constructor({ code, message }: { code: RequestBodyLimitErrorCode; message?: string }) {
    super(message ?? FAULTS[code].message);
    this.code = code;
    this.statusCode = FAULTS[code].statusCode;
  }
}

export const isRequestBodyLimitError = (
  error: unknown,
  code?: RequestBodyLimitErrorCode,
): error is RequestBodyLimitError => error instanceof RequestBodyLimitError && (!code || error.code === code);

export const requestBodyErrorToText = (code: RequestBodyLimitErrorCode): string => FAULTS[code]?.text;

interface Limits {
  maxBytes: number;
  timeoutMs?: number;
}

export interface ReadRequestBodyOptions extends Limits {
  encoding?: BufferEncoding;
  /** With `false`, a request that breaks a limit is paused, so that the caller can still answer it. */
  destroyOnLimit?: boolean;
}

/** Follows a body, and calls `done` once: with nothing at its end, else with what went wrong. Gives the way to stop. */
const follow = (
  request: IncomingMessage,
  limits: Limits,
  take: (chunk: Buffer) => void,
  done: (error?: Error) => void,
): (() => void) => {
  const maxBytes = resolveIntegerOption(limits.maxBytes, 1, { min: 1 });
  let size = 0;
  const stop = (): void => {
    clearTimeout(timer);
    request.off("data", onData).off("end", finish).off("error", finish).off("close", onClose);
  };
  const finish = (error?: Error): void => {
    stop();
    done(error);
  };
  const fail = (code: RequestBodyLimitErrorCode): void => finish(new RequestBodyLimitError({ code }));
  const onClose = (): void => fail("CONNECTION_CLOSED");
  const onData = (data: Buffer | string): void => {
    const chunk = typeof data === "string" ? Buffer.from(data) : data;
    size += chunk.length;
    if (size > maxBytes) fail("PAYLOAD_TOO_LARGE");
    else take(chunk);
  };
  const timeoutMs = resolveTimerTimeoutMs(limits.timeoutMs, DEFAULT_WEBHOOK_BODY_TIMEOUT_MS);
  const timer = setTimeout(() => fail("REQUEST_BODY_TIMEOUT"), timeoutMs);
  if (Number(request.headers["content-length"]) > maxBytes) fail("PAYLOAD_TOO_LARGE");
  else if (request.destroyed) onClose();
  else request.on("data", onData).on("end", finish).on("error", finish).on("close", onClose);
  return stop;
};

const breaksLimit = (error: unknown): error is RequestBodyLimitError =>
  isRequestBodyLimitError(error) && error.code !== "CONNECTION_CLOSED";

export const readRequestBodyWithLimit = async (
  request: IncomingMessage,
  options: ReadRequestBodyOptions,
): Promise<string> => {
  const chunks: Buffer[] = [];
  await new Promise<void>((resolve, reject) => {
    const done = (error?: Error): void => {
      if (breaksLimit(error)) request[options.destroyOnLimit === false ? "pause" : "destroy"]();
      if (error) reject(error);
      else resolve();
    };
    follow(request, options, (chunk) => chunks.push(chunk), done);
  });
  return Buffer.concat(chunks).toString(options.encoding);
};

export type ReadJsonBodyResult =
  { ok: true; value: unknown } | { ok: false; error: string; code: RequestBodyLimitErrorCode | "INVALID_JSON" };

/** An empty body is `{}`, unless `emptyObjectOnEmpty` is `false`. */
export const readJsonBodyWithLimit = async (
  request: IncomingMessage,
  options: ReadRequestBodyOptions & { emptyObjectOnEmpty?: boolean },
): Promise<ReadJsonBodyResult> => {
  try {
    const text = (await readRequestBodyWithLimit(request, options)).trim();
    if (!text && options.emptyObjectOnEmpty === false) throw new SyntaxError("empty payload");
    return { ok: true, value: JSON.parse(text || "{}") };
  } catch (error) {
    if (error instanceof SyntaxError) return { ok: false, code: "INVALID_JSON", error: error.message };
    // Any other error of a request's stream means that its connection is gone.
    const code = isRequestBodyLimitError(error) ? error.code : "CONNECTION_CLOSED";
    return { ok: false, code, error: requestBodyErrorToText(code) };
  }
};

export const rejectBody = (
  request: IncomingMessage,
  response: ServerResponse,
  code: RequestBodyLimitErrorCode,
): Promise<void> => sendHttpRequestRejection(request, response, FAULTS[code].statusCode, FAULTS[code].text);

export interface RequestBodyLimitGuard {
  dispose: () => void;
  isTripped: () => boolean;
  code: () => RequestBodyLimitErrorCode | null;
}

/** For a body that other code reads, such as a vendor's library: refuses the request if it breaks a limit. */
export const installRequestBodyLimitGuard = (
  request: IncomingMessage,
  response: ServerResponse,
  options: Limits & {
    responseFormat?: "json" | "text";
    responseText?: Partial<Record<RequestBodyLimitErrorCode, string>>;
  },
): RequestBodyLimitGuard => {
  let tripped: RequestBodyLimitErrorCode | null = null;
  const done = (error?: Error): void => {
    if (!breaksLimit(error)) return;
    tripped = error.code;
    const text = options.responseText?.[tripped] ?? requestBodyErrorToText(tripped);
    const [body, type] =
      options.responseFormat === "text" ? [text, "text/plain"] : [JSON.stringify({ error: text }), "application/json"];
    void sendHttpRequestRejection(request, response, error.statusCode, body, `${type}; charset=utf-8`);
  };
  return { dispose: follow(request, options, () => {}, done), isTripped: () => tripped !== null, code: () => tripped };
};

/** A WebSocket message, in any of the forms in which `ws` gives one. */
export const rawDataToString = (data: Buffer | ArrayBuffer | Buffer[] | string, encoding?: BufferEncoding): string => {
  if (typeof data === "string") return data;
  return (Array.isArray(data) ? Buffer.concat(data) : Buffer.from(data as ArrayBuffer)).toString(encoding);
};
