import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { recordOf, Strings, section } from "../../../domain/decode.js";
import type { Prepared, SuspensionStatus } from "../../../domain/gateway/suspension.js";
import { operation, shaped } from "../operation.js";

/** OpenClaw's clients send hints to these two, such as `probe`, that ask for nothing Chela leaves out. */
const AnyParams = recordOf(Schema.Unknown);

const Id = Schema.String.pipe(
  Schema.filter((id) => (id.trim() !== "" && id.length <= 128) || "must hold 1 to 128 characters"),
);

const Health = Schema.Struct({
  ok: Schema.Literal(true),
  ts: Schema.Number,
  durationMs: Schema.Number,
  plugins: Schema.Struct({
    loaded: Strings,
    errors: Schema.Array(Schema.Struct({ id: Schema.String, error: Schema.String })),
  }),
  channels: recordOf(Schema.Unknown),
  channelOrder: Strings,
  defaultAgentId: Schema.String,
  agents: Schema.Array(Schema.Struct({ agentId: Schema.String, isDefault: Schema.Boolean })),
});

const Status = Schema.Struct({
  runtimeVersion: Schema.String,
  pid: Schema.Number,
  processMemory: Schema.Struct({ rssBytes: Schema.Number, heapUsedBytes: Schema.Number }),
  degradedPlugins: Strings,
  /** The admitted work of each kind, this call included. */
  work: Schema.Struct({ request: Schema.Number, detached: Schema.Number, background: Schema.Number }),
  /** `replicas` counts the hosts that are present on a database, this one included. */
  storage: Schema.Struct({
    kind: Schema.Literal("sqlite", "postgres", "memory", "custom"),
    up: Schema.Boolean,
    replicas: Schema.Number,
  }),
});

export const GatewayOperations = RpcGroup.make(
  operation("health", { scope: null, payload: AnyParams, success: Health }),
  operation("status", { scope: "operator.read", payload: AnyParams, success: Status }),
  operation("gateway.suspend.prepare", {
    scope: "operator.admin",
    skipsAdmission: true,
    payload: Schema.Struct({
      requestId: Id,
      drain: Schema.optional(Schema.Boolean),
      terminalPolicy: Schema.optional(Schema.Literal("preserve", "terminate")),
    }),
    success: shaped<Prepared>(),
  }),
  operation("gateway.suspend.status", {
    scope: "operator.read",
    skipsAdmission: true,
    payload: Schema.Struct({ suspensionId: Id }),
    success: shaped<SuspensionStatus>(),
  }),
  operation("gateway.suspend.resume", {
    scope: "operator.admin",
    skipsAdmission: true,
    payload: Schema.Struct({ suspensionId: Id }),
    success: Schema.Struct({ ok: Schema.Literal(true), status: Schema.Literal("running"), resumed: Schema.Boolean }),
  }),
  operation("gateway.restart.request", {
    scope: "operator.admin",
    // Every restart begins at once and drains, so `safe` and `skipDeferral` choose nothing.
    payload: section({ reason: Schema.String, safe: Schema.Boolean, skipDeferral: Schema.Boolean }),
    success: Schema.Struct({ ok: Schema.Literal(true), status: Schema.Literal("scheduled") }),
  }),
);
