import * as Rpc from "@effect/rpc/Rpc";
import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { Operations } from "./groups/all.js";

/**
 * The operations, taking any payload. @effect/rpc treats a bad payload as a defect, quotes its values, and drops unknown
 * keys without a word. This way it reaches the dispatcher, which refuses it as on every other transport.
 */
export const UncheckedOperations = RpcGroup.make(
  ...[...Operations.requests.values()].map(({ _tag, successSchema, errorSchema }) =>
    Rpc.make(_tag, { payload: Schema.Unknown, success: successSchema, error: errorSchema }),
  ),
) as unknown as typeof Operations;
