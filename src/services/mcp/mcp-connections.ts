import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { McpError } from "../../domain/mcp/errors.js";
import type { Requester } from "../../domain/mcp/requester.js";
import type { LiveRoute, Route } from "../../domain/mcp/routes.js";
import type { McpServerReport } from "../../domain/mcp/status.js";
import type { McpToolSpec } from "../../domain/mcp/tools.js";
import type { McpReply, McpRequest } from "../../domain/mcp/wire.js";

/** A static server's connection is the session's, and a scoped server's is the requester's. */
export interface McpCaller {
  readonly sessionKey: string;
  readonly requester?: Requester;
}

/** Bound to its caller, and not to a transport: each call finds the connection, and checks its credentials, anew. */
export interface McpTool extends AnyAgentTool {
  readonly serverName: string;
}

/**
 * The connections to MCP servers. It knows no policy or hook, and loads no plugin: its tools are to be called through
 * `Tools`, which does.
 */
export class McpConnections extends Context.Tag("chela/McpConnections")<
  McpConnections,
  {
    /** Every declared server, as the plugins stand at this moment. */
    readonly routes: () => ReadonlyArray<Route>;
    /** How a server stands. It connects nothing. */
    readonly report: (route: Route) => McpServerReport;
    /** Connects the servers side by side. One that fails is reported, and left out. */
    readonly tools: (caller: McpCaller, wanted: (route: LiveRoute) => boolean) => Effect.Effect<ReadonlyArray<McpTool>>;
    /** Connects only the server that could have this name. */
    readonly find: (caller: McpCaller, name: string) => Effect.Effect<McpTool | undefined, McpError>;
    readonly specs: (route: LiveRoute, caller: McpCaller) => Effect.Effect<ReadonlyArray<McpToolSpec>, McpError>;
    readonly request: (route: LiveRoute, caller: McpCaller, request: McpRequest) => Effect.Effect<McpReply, McpError>;
    /** Ends the session's connections, and their processes. Its next call opens new ones. */
    readonly endSession: (sessionKey: string) => Effect.Effect<void>;
    /** Takes up the declarations after a reload, and ends the connections whose server or resolver has changed. */
    readonly followConfig: Effect.Effect<void>;
  }
>() {}
