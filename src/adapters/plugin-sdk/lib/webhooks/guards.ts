/** Checks that a webhook's handler makes before its work. One that fails has answered the request. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import {
  DEFAULT_WEBHOOK_BODY_TIMEOUT_MS,
  DEFAULT_WEBHOOK_MAX_BODY_BYTES,
  isRequestBodyLimitError,
  type ReadRequestBodyOptions,
  readJsonBodyWithLimit,
  readRequestBodyWithLimit,
  rejectBody,
} from "./body.js";
import { refusalOf } from "./connection.js";
import type { FixedWindowRateLimiter, WebhookInFlightLimiter } from "./counters.js";

const postAuth = { maxBytes: DEFAULT_WEBHOOK_MAX_BODY_BYTES, timeoutMs: DEFAULT_WEBHOOK_BODY_TIMEOUT_MS };

export const WEBHOOK_BODY_READ_DEFAULTS = Object.freeze({
  preAuth: { maxBytes: 64 * 1024, timeoutMs: 5000 },
  postAuth,
  postAuthResponseFirst: { ...postAuth, destroyOnLimit: false },
});

export type WebhookBodyReadProfile = "pre-auth" | "post-auth";

interface Exchange {
  req: IncomingMessage;
  res: ServerResponse;
}

export interface BasicGuards extends Exchange {
  allowMethods?: readonly string[];
  rateLimiter?: FixedWindowRateLimiter;
  rateLimitKey?: string;
  nowMs?: number;
  /** Asked of POST only. */
  requireJsonContentType?: boolean;
}

export interface PipelineGuards extends BasicGuards {
  inFlightLimiter?: WebhookInFlightLimiter;
  inFlightKey?: string;
  inFlightLimitStatusCode?: number;
  inFlightLimitMessage?: string;
}

export const refuse = (response: ServerResponse, statusCode: number, text: string): false => {
  response.statusCode = statusCode;
  response.end(text);
  return false;
};

export const isJsonContentType = (value: string | string[] | undefined): boolean =>
  /^(?:\s*application\/|[^;]*\+)json\s*(?:;|$)/i.test((Array.isArray(value) ? value[0] : value) ?? "");

/** Whether the request may go on. */
export const applyBasicWebhookRequestGuards = (guards: BasicGuards): boolean => {
  const { req, res, allowMethods, rateLimiter, rateLimitKey } = guards;
  if (allowMethods?.length && !allowMethods.includes(req.method ?? "")) {
    res.setHeader("Allow", allowMethods.join(", "));
    return refuse(res, 405, "Method Not Allowed");
  }
  if (rateLimitKey && rateLimiter?.isRateLimited(rateLimitKey, guards.nowMs ?? Date.now())) {
    return refuse(res, 429, "Too Many Requests");
  }
  if (guards.requireJsonContentType && req.method === "POST" && !isJsonContentType(req.headers["content-type"])) {
    return refuse(res, 415, "Unsupported Media Type");
  }
  return true;
};

/** Whether the request was refused. */
export const rejectNonPostWebhookRequest = (req: IncomingMessage, res: ServerResponse): boolean =>
  !applyBasicWebhookRequestGuards({ req, res, allowMethods: ["POST"] });

/** The basic guards, then a slot among the requests in flight. A refused connection keeps its slot until it closes. */
export const beginWebhookRequestPipelineOrReject = (
  guards: PipelineGuards,
): { ok: true; release: () => void } | { ok: false } => {
  if (!applyBasicWebhookRequestGuards(guards)) return { ok: false };
  const { inFlightKey: key = "" } = guards;
  let limiter = key ? guards.inFlightLimiter : undefined;
  if (limiter && !limiter.tryAcquire(key)) {
    const { inFlightLimitStatusCode = 429, inFlightLimitMessage = "Too Many Requests" } = guards;
    return { ok: refuse(guards.res, inFlightLimitStatusCode, inFlightLimitMessage) };
  }
  const free = (): void => {
    limiter?.release(key);
    limiter = undefined;
  };
  return { ok: true, release: () => void (refusalOf(guards.req)?.then(free) ?? free()) };
};

interface BodyGuards extends Exchange {
  maxBytes?: number;
  timeoutMs?: number;
  /** Whose limits stand in for those left out. The default is `post-auth`. */
  profile?: WebhookBodyReadProfile;
}

const limitsOf = ({ maxBytes, timeoutMs, profile }: BodyGuards): ReadRequestBodyOptions => {
  const defaults = WEBHOOK_BODY_READ_DEFAULTS[profile === "pre-auth" ? "preAuth" : "postAuth"];
  return {
    maxBytes: asPositiveFiniteNumber(maxBytes) ?? defaults.maxBytes,
    timeoutMs: asPositiveFiniteNumber(timeoutMs) ?? defaults.timeoutMs,
    destroyOnLimit: false,
  };
};

export const readWebhookBodyOrReject = async (
  guards: BodyGuards & { invalidBodyMessage?: string },
): Promise<{ ok: true; value: string } | { ok: false }> => {
  const { req, res } = guards;
  try {
    return { ok: true, value: await readRequestBodyWithLimit(req, limitsOf(guards)) };
  } catch (error) {
    if (!isRequestBodyLimitError(error)) return { ok: refuse(res, 400, guards.invalidBodyMessage ?? "Bad Request") };
    await rejectBody(req, res, error.code);
    return { ok: false };
  }
};

export const readJsonWebhookBodyOrReject = async (
  guards: BodyGuards & { emptyObjectOnEmpty?: boolean; invalidJsonMessage?: string; invalidJsonStatusCode?: number },
): Promise<{ ok: true; value: unknown } | { ok: false }> => {
  const { req, res, emptyObjectOnEmpty, invalidJsonStatusCode = 400, invalidJsonMessage = "Bad Request" } = guards;
  const read = await readJsonBodyWithLimit(req, { ...limitsOf(guards), emptyObjectOnEmpty });
  if (read.ok) return read;
  if (read.code === "INVALID_JSON") refuse(res, invalidJsonStatusCode, invalidJsonMessage);
  else await rejectBody(req, res, read.code);
  return { ok: false };
};
