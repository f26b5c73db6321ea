import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { section } from "../../../domain/decode.js";
import type { EnvironmentSummary } from "../../../domain/workers/summary.js";
import { operation, shaped } from "../operation.js";

const Name = Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "must not be blank"));

export const EnvironmentOperations = RpcGroup.make(
  operation("environments.list", {
    scope: "operator.read",
    payload: section({ runtimeId: Name, projection: Schema.Literal("profiles") }),
    success: shaped<{
      readonly environments: ReadonlyArray<EnvironmentSummary>;
      readonly profiles?: ReadonlyArray<{ readonly id: string; readonly providerId: string }>;
    }>(),
  }),
  operation("environments.status", {
    scope: "operator.read",
    payload: Schema.Struct({ environmentId: Name }),
    success: shaped<EnvironmentSummary>(),
  }),
  operation("environments.create", {
    scope: "operator.admin",
    payload: Schema.Struct({ profileId: Name, idempotencyKey: Name }),
    success: shaped<EnvironmentSummary>(),
  }),
  operation("environments.destroy", {
    scope: "operator.admin",
    // `force` abandons the sessions that are placed on a worker, and here none ever is.
    payload: Schema.Struct({ environmentId: Name, force: Schema.optional(Schema.Boolean) }),
    success: shaped<EnvironmentSummary>(),
  }),
);
