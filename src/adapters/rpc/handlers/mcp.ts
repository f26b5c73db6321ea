import * as Effect from "effect/Effect";
import { McpServers } from "../../../services/mcp/mcp-servers.js";
import type { McpOperations } from "../groups/mcp.js";
import type { Handlers } from "../handler.js";
import { invalidRequest } from "../refusals.js";

type McpHandlers = Handlers<typeof McpOperations>;

export const mcpHandlers: Effect.Effect<McpHandlers, never, McpServers> = Effect.map(
  McpServers,
  ({ reports, check }): McpHandlers => ({
    "mcp.status": () => Effect.map(reports, (servers) => ({ servers })),
    "mcp.check": ({ name }) =>
      Effect.flatMap(check(name), (report) =>
        report ? Effect.succeed(report) : invalidRequest("No MCP server has this name.", "mcp.status has the names."),
      ),
  }),
);
