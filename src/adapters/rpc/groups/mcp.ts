import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { McpServerReport } from "../../../domain/mcp/status.js";
import { operation, shaped } from "../operation.js";

export const McpOperations = RpcGroup.make(
  operation("mcp.status", {
    scope: "operator.read",
    payload: Schema.Struct({}),
    success: Schema.Struct({ servers: Schema.Array(shaped<McpServerReport>()) }),
  }),
  // It may start a program, as a tool call may.
  operation("mcp.check", {
    scope: "operator.write",
    payload: Schema.Struct({ name: Schema.String }),
    success: shaped<McpServerReport>(),
  }),
);
