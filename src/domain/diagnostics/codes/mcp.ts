export const mcpCodes = {
  mcp_server_unresolved: [
    "An MCP server has neither an address of its own nor a resolver, or has lost its resolver.",
    "Give it a `command` or a `url`, or enable the resolver's plugin.",
  ],
  mcp_server_undeclared: [
    "A plugin resolves an MCP server that nothing declares.",
    "Declare it in `mcp.servers`, or in the manifest's `mcpServers`.",
  ],
  mcp_resolver_failed: [
    "An MCP resolver threw, or took over 10 seconds. Its server is left out of that run.",
    "See the host's log, and mend the plugin.",
  ],
  mcp_address_invalid: [
    "An MCP resolver gave a URL or a header that cannot be used.",
    "Return `{ url, headers }` with an http(s) URL, or `null`.",
  ],
  mcp_not_connected: [
    "This requester has no connection to a requester-scoped MCP server.",
    "Have them sign in, in the way that the resolver's plugin offers.",
  ],
  mcp_connections_full: [
    "Every MCP connection that the host may hold is in use, and none came free in time.",
    "Try again, or raise `mcp.maxConnections`.",
  ],
  mcp_view_unavailable: [
    "The `ui://` resource is not an MCP App view of a static server.",
    "Pass the `mcpApp` that a tool's result has in `details.mcpAppPreview`.",
  ],
} as const;
