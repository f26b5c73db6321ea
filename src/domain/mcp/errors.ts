import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { DeclaredServer } from "./server.js";

/** A server could not be reached or did not answer, or a requester has no connection to it. */
export class McpError extends Data.TaggedError("McpError")<Problem & { readonly serverName: string }> {}

type Named = Pick<DeclaredServer, "name">;

export const mcpError = ({ name }: Named, code: Problem["code"], what: string, fix: string): McpError =>
  new McpError({ code, message: `The MCP server "${name}" ${what}.`, fix, serverName: name });

export const notConnected = (server: Named): McpError =>
  mcpError(
    server,
    "mcp_not_connected",
    "is not connected for this requester",
    "They have to connect their own account to it first.",
  );

export const withdrawn = (server: Named): McpError =>
  mcpError(server, "mcp_connection_lost", "is no longer available", "See `chela mcp list` for its state.");

export const takenAbove = (server: Named): McpError =>
  mcpError(
    server,
    "mcp_server_loop",
    "is left out, because the Chela that started this one has it from the same config",
    "Nothing, if that is meant. Otherwise give `mcp serve` a config of its own with `--config`.",
  );

export const slowList = (server: DeclaredServer): McpError =>
  mcpError(
    server,
    "mcp_timeout",
    `did not list its tools in ${server.connectionTimeoutMs} ms`,
    "Look at the server, or raise its connectionTimeoutMs.",
  );

export const noRoom = (server: Named, most: number): McpError =>
  mcpError(
    server,
    "mcp_connections_full",
    `was not connected, because all ${most} connections stayed in use`,
    "Try again, or raise mcp.maxConnections.",
  );
