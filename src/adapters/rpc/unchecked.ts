import * as Rpc from "@effect/rpc/Rpc";
import * as RpcGroup from "@effect/rpc/RpcGroup";
import type { FromServerEncoded } from "@effect/rpc/RpcMessage";
import * as Schema from "effect/Schema";
import { Operations } from "./groups/all.js";
import { OperationError } from "./operation-error.js";

/**
 * The operations, taking any payload. @effect/rpc treats a bad payload as a defect, quotes its values, and drops unknown
 * keys without a word. This way it reaches the dispatcher, which refuses it as on every other transport.
 */
export const UncheckedOperations = RpcGroup.make(
  ...[...Operations.requests.values()].map(({ _tag, successSchema, errorSchema }) =>
    Rpc.make(_tag, { payload: Schema.Unknown, success: successSchema, error: errorSchema }),
  ),
) as unknown as typeof Operations;

const encodeError = Schema.encodeSync(OperationError);

/** The message that ends a call which no handler will answer. */
export const failedExit = (requestId: string, error: OperationError): FromServerEncoded => ({
  _tag: "Exit",
  requestId,
  exit: { _tag: "Failure", cause: { _tag: "Fail", error: encodeError(error) } },
});
