import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { HostUnavailable, InvalidToolCall, RequiredPluginError, ToolError } from "../../domain/errors.js";
import type { Caller, CallOptions, HiddenTool, ToolInfo } from "../../domain/tools/call.js";
import type { Explained } from "../../domain/trace/step.js";

export interface ToolsService {
  /** The tools that this caller may call. */
  readonly list: (
    caller?: Caller,
  ) => Effect.Effect<ReadonlyArray<ToolInfo>, InvalidToolCall | RequiredPluginError | HostUnavailable>;
  /** `list`, and what it leaves out. @internal */
  readonly survey: (
    caller: Caller,
  ) => Effect.Effect<
    { readonly listed: ReadonlyArray<ToolInfo>; readonly hidden: ReadonlyArray<HiddenTool> },
    InvalidToolCall | RequiredPluginError | HostUnavailable
  >;
  /** Interrupting the call aborts the signal that the tool, or the handler then running, was given. */
  readonly invoke: (name: string, args?: unknown, options?: CallOptions) => Effect.Effect<AgentToolResult, ToolError>;
  /**
   * Makes the same call, and gives its result or its error with the decision trace. The trace shows what middleware hid
   * and what hooks added, so it is for whoever runs the host.
   */
  readonly explain: (name: string, args?: unknown, options?: CallOptions) => Effect.Effect<Explained, HostUnavailable>;
}

/** The one path to a tool. Every entrance calls it, so every call meets the same checks, policies and hooks. */
export class Tools extends Context.Tag("chela/Tools")<Tools, ToolsService>() {}
