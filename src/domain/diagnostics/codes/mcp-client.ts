export const mcpClientCodes = {
  mcp_connect_failed: [
    "An MCP server could not be started or reached, or does not speak MCP.",
    "Check its command, or its URL and transport, and that it is running.",
  ],
  mcp_unauthorized: ["An MCP server answered 401 or 403.", "Check the credentials in its headers or URL."],
  mcp_server_loop: [
    "`mcp serve` shares its config with a host that uses it, and leaves out a server that could lead back to itself.",
    "Nothing, if that is meant. Otherwise give `mcp serve` a config of its own with `--config`.",
  ],
  mcp_timeout: [
    "An MCP server did not answer in time.",
    "Check the server, or raise its `connectionTimeoutMs` or `requestTimeoutMs`.",
  ],
  mcp_connection_lost: [
    "An MCP server's process, stream or session ended. A call that was under way may have taken effect.",
    "Call again if that is safe.",
  ],
  mcp_request_failed: ["An MCP server answered a request with an error.", "See what the server says."],
  mcp_reply_invalid: ["An MCP server's answer breaks the protocol, or is past a limit.", "Mend or update the server."],
} as const;
