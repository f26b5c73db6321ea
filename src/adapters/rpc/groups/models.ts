import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { ListedModel } from "../../../domain/models/listing.js";
import { operation, shaped } from "../operation.js";

export const ModelOperations = RpcGroup.make(
  operation("models.list", {
    scope: "operator.read",
    payload: Schema.Struct({
      view: Schema.optional(Schema.Literal("default", "configured", "provider-config", "all")),
      agentId: Schema.optional(Schema.String),
      provider: Schema.optional(Schema.String),
      refresh: Schema.optional(Schema.Boolean),
    }),
    success: shaped<{ readonly models: ReadonlyArray<ListedModel> }>(),
  }),
);
