import { isRecord, isText, textAt } from "../../domain/data.js";
import type { Answer, MethodRequest } from "../../domain/gateway/methods.js";
import type { OperationError } from "../rpc/operation-error.js";

const REQUEST_KEYS = new Set(["type", "id", "method", "params", "traceparent"]);

export const REQUEST_FORM = '{"type":"req","id":"1","method":"health","params":{}}';

export const readRequest = (frame: unknown): MethodRequest | undefined => {
  if (!isRecord(frame) || !Object.keys(frame).every((key) => REQUEST_KEYS.has(key))) return undefined;
  const { type, id, method, params } = frame;
  return type === "req" && isText(id) && isText(method) ? { id, method, params } : undefined;
};

/** The id under which a frame that is no request is answered. */
export const idOf = (frame: unknown): string => textAt(frame, "id") ?? "invalid";

export const response = (id: string, answer: Answer): object => ({ type: "res", id, ...answer });

/** Clients check the keys of `error` strictly, so Chela's own code and fix go under `details`. */
export const refusedAnswer = ({ status, code, message, fix, details, retryAfterMs }: OperationError): Answer => ({
  ok: false,
  error: {
    code: status,
    message,
    details: { ...details, problem: { code, fix } },
    ...(retryAfterMs !== undefined && { retryable: true, retryAfterMs: Math.ceil(retryAfterMs) }),
  },
});

export const errorResponse = (id: string, error: OperationError): object => response(id, refusedAnswer(error));
