import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { McpError } from "../../domain/mcp/errors.js";
import type { Endpoint } from "../../domain/mcp/server.js";
import type { Listing, McpReply, McpRequest, Progress } from "../../domain/mcp/wire.js";

export interface ConnectOptions {
  readonly serverName: string;
  readonly connectionTimeoutMs: number;
  readonly requestTimeoutMs: number;
  /** Tells the server that `ui://` views are wanted. */
  readonly apps: boolean;
  /** While this is false, the connection sends nothing of its own accord: it reopens no stream, asks for no page of tools, and takes no leave. */
  readonly mayAct: () => boolean;
  readonly onToolsChanged: () => void;
  /** Called at most once, when the connection ends other than by its scope. The client is of no use afterwards. */
  readonly onLost: (why: McpError) => void;
  /** Hears a local server's standard error, a line at a time, and which of any server's tools are malformed. */
  readonly onLog: (line: string) => void;
}

/** One connection. Interrupting a request cancels it at the server. No request is ever sent twice. */
export interface McpClient {
  readonly list: Effect.Effect<Listing, McpError>;
  readonly request: (
    request: McpRequest,
    onProgress?: (progress: Progress) => void,
  ) => Effect.Effect<McpReply, McpError>;
}

/**
 * Port: connections to MCP servers. It keeps none, and never connects again by itself. Time limits run on Effect's
 * `Clock`. Closing the scope ends the connection, and every process that a local server started.
 */
export class McpClients extends Context.Tag("chela/McpClients")<
  McpClients,
  { readonly connect: (endpoint: Endpoint, options: ConnectOptions) => Effect.Effect<McpClient, McpError, Scope.Scope> }
>() {}
