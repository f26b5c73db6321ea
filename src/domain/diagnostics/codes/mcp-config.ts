export const mcpConfigCodes = {
  mcp_server_invalid: [
    "An MCP server's entry is malformed, so that server is never connected.",
    "Correct the field that is named.",
  ],
  mcp_filter_invalid: [
    "An MCP server's tool filter is malformed or misspelt, so that server is never connected.",
    "Write it as `toolFilter: { include: [...], exclude: [...] }`.",
  ],
  mcp_auth_unsupported: [
    "An MCP server asks for OAuth, which Chela lacks, so it is never connected.",
    "Remove `auth`. Put a token in `headers`, or have a plugin register a connection resolver.",
  ],
  mcp_server_shadowed: [
    "Two plugins declare an MCP server of one name. The first in load order has it.",
    "Disable one of them, or declare the server in `mcp.servers`.",
  ],
  mcp_file_invalid: [
    "A bundle's file of MCP servers cannot be read, so none of that file's servers is used.",
    "Correct it at the position that is given.",
  ],
  mcp_key_ignored: [
    "An MCP server's entry has a key, or an `env` variable, that is not used.",
    "Correct or remove it.",
  ],
  bundle_part_inactive: [
    "A bundle has a part, such as hooks or commands, that Chela does not use.",
    "No setting changes this. Its MCP servers and skills are used.",
  ],
} as const;
