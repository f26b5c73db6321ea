export const mcpServeCodes = {
  mcp_approval_unanswered: [
    "An MCP client was asked to approve a call, and failed, left or gave an answer that was not offered.",
    "Make the call again, and answer the client's question.",
  ],
  mcp_session_limit: [
    "`mcp serve --http` has as many sessions as it takes, and each has a request or a stream open.",
    "Close some clients, and try again.",
  ],
} as const;
