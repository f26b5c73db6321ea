import * as Rpc from "@effect/rpc/Rpc";
import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { Strings, section } from "../../../domain/decode.js";
import { OperationError } from "../operation-error.js";

const Event = Schema.Struct({ event: Schema.String, payload: Schema.optional(Schema.Unknown) });

export type GatewayEvent = typeof Event.Type;

export const Call = Schema.Struct({ method: Schema.String, params: Schema.optional(Schema.Unknown) });

export const Subscription = section({ caps: Strings });

/** What OpenClaw's protocol has in its frames, and so needs no method for. */
export const ConnectionOperations = RpcGroup.make(
  /** A method by its name, for those that plugins add. The scope is that method's. */
  Rpc.make("call", { payload: Call, success: Schema.Unknown, error: OperationError }),
  /** The events that the connection's scopes let it hear. The first, `subscribed`, tells that none is missed from then on. */
  Rpc.make("events", { payload: Subscription, success: Event, error: OperationError, stream: true }),
);
