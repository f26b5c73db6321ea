import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { PairedNode, Pairings } from "../../../domain/nodes/pairing.js";
import type { NodeView } from "../../../domain/nodes/view.js";
import { type Invoked, Name, Timeout } from "../../../domain/nodes/wire.js";
import { operation, shaped } from "../operation.js";

const Nothing = Schema.Struct({});
const OfNode = Schema.Struct({ nodeId: Name });
const OfRequest = Schema.Struct({ requestId: Name });
const Renaming = Schema.Struct({ nodeId: Name, displayName: Name });

/** What operators may do with nodes. A node's own methods are no operations: only its socket can call them. */
export const NodeOperations = RpcGroup.make(
  operation("node.list", {
    scope: "operator.read",
    payload: Nothing,
    success: shaped<{ readonly ts: number; readonly nodes: ReadonlyArray<NodeView> }>(),
  }),
  operation("node.describe", {
    scope: "operator.read",
    payload: OfNode,
    success: shaped<NodeView & { readonly ts: number }>(),
  }),
  operation("node.invoke", {
    scope: "operator.write",
    payload: Schema.Struct({
      nodeId: Name,
      command: Name,
      params: Schema.optional(Schema.Unknown),
      timeoutMs: Schema.optional(Timeout),
      idempotencyKey: Schema.optional(Name),
      sessionKey: Schema.optional(Schema.String),
    }),
    success: shaped<Invoked>(),
  }),
  operation("node.pair.list", { scope: "operator.pairing", payload: Nothing, success: shaped<Pairings>() }),
  operation("node.pair.approve", {
    scope: "operator.pairing",
    payload: OfRequest,
    success: shaped<{ readonly requestId: string; readonly node: PairedNode }>(),
  }),
  operation("node.pair.reject", {
    scope: "operator.pairing",
    payload: OfRequest,
    success: Schema.Struct({ requestId: Schema.String, nodeId: Schema.String }),
  }),
  operation("node.pair.remove", { scope: "operator.pairing", payload: OfNode, success: OfNode }),
  operation("node.rename", { scope: "operator.pairing", payload: Renaming, success: Renaming }),
);
