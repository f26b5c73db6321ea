import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Environment } from "../../../services/ports/environment.js";
import { McpClients } from "../../../services/ports/mcp-clients.js";

/** The MCP SDK is loaded by the first connection. */
export const mcpClientsLayer: Layer.Layer<McpClients, never, Environment> = Layer.effect(
  McpClients,
  Effect.map(Environment, ({ variables }) => ({
    connect: (endpoint, options) =>
      Effect.flatMap(
        Effect.promise(() => import("./connect.js")),
        ({ connect }) => connect(endpoint, options, variables),
      ),
  })),
);
