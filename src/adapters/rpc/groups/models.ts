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
      // OpenClaw's clients send these. Rows always have their details, and a catalog that is cached is not asked again.
      includeDetails: Schema.optional(Schema.Boolean),
      preparedOnly: Schema.optional(Schema.Boolean),
    }),
    success: shaped<{ readonly models: ReadonlyArray<ListedModel> }>(),
  }),
);
