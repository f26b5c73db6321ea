import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { McpError } from "../../domain/mcp/errors.js";
import type { McpServerReport, McpServerStatus } from "../../domain/mcp/status.js";
import type { View, ViewRef } from "../../domain/mcp/views.js";

export interface McpServersService {
  /** Every declared server, with its state. It connects the static ones, in the main session. */
  readonly list: Effect.Effect<ReadonlyArray<McpServerStatus>, HostUnavailable | RequiredPluginError>;
  /** Every declared server as it stands. It connects none. @internal */
  readonly reports: Effect.Effect<ReadonlyArray<McpServerReport>, HostUnavailable | RequiredPluginError>;
  /** Connects one server as `list` would, and reports on it. Nothing if no server has this name. @internal */
  readonly check: (name: string) => Effect.Effect<McpServerReport | undefined, HostUnavailable | RequiredPluginError>;
  /** The HTML of the MCP App view that a result names in `details.mcpAppPreview.mcpApp`. */
  readonly readView: (view: ViewRef) => Effect.Effect<View, McpError | HostUnavailable | RequiredPluginError>;
}

/** What an application may ask about MCP servers. Their tools are called through `Tools`. */
export class McpServers extends Context.Tag("chela/McpServers")<McpServers, McpServersService>() {}
