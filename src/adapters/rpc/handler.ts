import type * as Rpc from "@effect/rpc/Rpc";
import type * as RpcGroup from "@effect/rpc/RpcGroup";
import type * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Answer, Client } from "../../domain/gateway/methods.js";
import type { OperationError } from "./operation-error.js";

/**
 * One function for each operation of a group. By the time one is called the scope is checked, the payload valid and the
 * call admitted. It is interrupted if the caller goes. It may fail with any `Problem`, or with an `OperationError` to
 * choose the status itself.
 */
export type Handlers<Group extends RpcGroup.Any> = {
  readonly [Operation in RpcGroup.Rpcs<Group> as Operation["_tag"]]: (
    payload: Rpc.Payload<Operation>,
    client: Client,
    /** Set where the transport can carry more answers to one call. */
    answerAgain?: (answer: Answer) => void,
  ) => Effect.Effect<Rpc.Success<Operation>, Problem | OperationError>;
};
