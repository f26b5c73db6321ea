import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { AgentToolResult } from "../../../domain/contract/tools.js";
import type { Issue } from "../../../domain/data.js";
import { Strings, section } from "../../../domain/decode.js";
import type { HiddenTool } from "../../../domain/tools/call.js";
import type { TraceStep } from "../../../domain/trace/step.js";
import { operation, shaped } from "../operation.js";

/** `core` is the embedding application. */
const Source = Schema.Literal("core", "plugin");

const named = { id: Schema.String, label: Schema.String };
const owned = { ...named, source: Source, pluginId: Schema.optional(Schema.String) };

const groupsOf = <Fields extends Schema.Struct.Fields>(more: Fields) =>
  Schema.Array(
    Schema.Struct({
      ...owned,
      tools: Schema.Array(
        Schema.Struct({
          ...owned,
          /** The first line. */
          description: Schema.String,
          risk: Schema.optional(Schema.String),
          tags: Schema.optional(Strings),
          ...more,
        }),
      ),
    }),
  );

const trace = Schema.optional(Schema.Array(shaped<TraceStep>()));

/** As in OpenClaw, a tool that is refused or fails is an answer, and not an error. */
const Invoked = Schema.Union(
  Schema.Struct({
    ok: Schema.Literal(true),
    toolName: Schema.String,
    output: shaped<AgentToolResult>(),
    source: Source,
    trace,
  }),
  Schema.Struct({
    ok: Schema.Literal(false),
    toolName: Schema.String,
    requiresApproval: Schema.optional(Schema.Literal(true)),
    error: Schema.Struct({
      code: Schema.Literal("not_found", "validation_error", "forbidden", "requires_approval", "internal_error"),
      message: Schema.String,
      /** Of a `validation_error`: where in `args` each fault is. */
      details: Schema.optional(Schema.Struct({ issues: Schema.Array(shaped<Issue>()) })),
    }),
    trace,
  }),
);

export type Invoked = typeof Invoked.Type;

export const ToolOperations = RpcGroup.make(
  operation("tools.catalog", {
    scope: "operator.read",
    payload: section({ agentId: Schema.String, includePlugins: Schema.Boolean }),
    success: Schema.Struct({
      agentId: Schema.String,
      profiles: Schema.Array(Schema.Struct(named)),
      groups: groupsOf({ fullDescription: Schema.String, optional: Schema.Boolean, defaultProfiles: Strings }),
    }),
  }),
  operation("tools.effective", {
    scope: "operator.read",
    payload: Schema.Struct({
      sessionKey: Schema.String,
      agentId: Schema.optional(Schema.String),
      /** Adds `hidden`, and needs `operator.admin`. */
      includeHidden: Schema.optional(Schema.Boolean),
    }),
    success: Schema.Struct({
      agentId: Schema.String,
      profile: Schema.String,
      groups: groupsOf({
        rawDescription: Schema.String,
        parameters: Schema.Record({ key: Schema.String, value: Schema.Unknown }),
      }),
      hidden: Schema.optional(Schema.Array(shaped<HiddenTool>())),
    }),
  }),
  operation("tools.invoke", {
    scope: "operator.write",
    payload: Schema.Struct({
      name: Schema.String,
      args: Schema.optional(Schema.Unknown),
      sessionKey: Schema.optional(Schema.String),
      agentId: Schema.optional(Schema.String),
      /** Waits for an approver, if a hook asks for one. */
      confirm: Schema.optional(Schema.Boolean),
      /** Adds `trace`. Its values, reasons and fixes are only for `operator.admin`. */
      explain: Schema.optional(Schema.Boolean),
      idempotencyKey: Schema.optional(Schema.String),
    }),
    success: Invoked,
  }),
);
