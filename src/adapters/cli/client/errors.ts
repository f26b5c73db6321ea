import * as Data from "effect/Data";
import { getIn, textAt } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";

/** No answer came. Under `--json`, its `type` and that of the next error are the ones that OpenClaw prints. */
export class GatewayTransportError extends Data.TaggedError("GatewayTransportError")<Problem> {
  readonly type = "gateway_transport_error";
}

/** The gateway said no. `code` is the protocol's, or a plugin's own; Chela's is in `details.problem.code`. */
export class GatewayRequestError extends Data.TaggedError("GatewayRequestError")<{
  readonly code: string;
  readonly message: string;
  readonly fix: string;
  readonly retryable: boolean;
  readonly retryAfterMs: unknown;
  readonly details: unknown;
}> {
  readonly type = "gateway_request_error";

  /** From a response's `error`, which a plugin may have filled with anything. */
  static from(error: unknown): GatewayRequestError {
    return new GatewayRequestError({
      code: textAt(error, "code") ?? "UNAVAILABLE",
      message: textAt(error, "message") ?? textAt(error) ?? "The call failed, and no reason was given.",
      fix: textAt(error, "details", "problem", "fix") ?? "See what the method expects, and the gateway's log.",
      retryable: getIn(error, ["retryable"]) === true,
      retryAfterMs: getIn(error, ["retryAfterMs"]),
      details: getIn(error, ["details"]),
    });
  }
}
