import type { FromClientEncoded, FromServerEncoded } from "@effect/rpc/RpcMessage";
import type { Code } from "../../../domain/diagnostics/codes.js";
import { OperationError } from "../operation-error.js";

export interface Endpoint {
  readonly url: URL;
  readonly secret: string | undefined;
}

/** Where a transport puts what comes back. */
export interface Receiver {
  readonly receive: (message: FromServerEncoded) => void;
  /** Ends a call that the gateway will not answer. */
  readonly fail: (requestId: string, error: OperationError) => void;
}

/** Carries the messages of @effect/rpc. Each request ends in an answer or in `fail`, unless it is interrupted. */
export interface Transport {
  /** `json` is the message, as text. */
  readonly send: (message: FromClientEncoded, json: string) => void;
  readonly close: () => void;
}

export const clientError = (code: Code, status: string, message: string, fix: string): OperationError =>
  new OperationError({ code, status, message, fix });

export const unreachable = ({ origin }: URL, what: string): OperationError =>
  clientError(
    "gateway_unreachable",
    "UNAVAILABLE",
    `The gateway at ${origin} ${what}.`,
    "Check the address, and that the gateway runs. A call that was under way may have run.",
  );

export const signInRefused = (reason: string): OperationError =>
  clientError("sign_in_refused", "INVALID_REQUEST", reason, "Give the gateway's token or password.");

export const clientClosed = (): OperationError =>
  clientError("client_closed", "UNAVAILABLE", "The client has been closed.", "Make a new one.");
