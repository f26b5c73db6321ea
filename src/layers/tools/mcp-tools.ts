import * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { type ToolError, ToolFailed } from "../../domain/errors.js";
import { requesterOf } from "../../domain/mcp/requester.js";
import { isLive, routeFor } from "../../domain/mcp/routes.js";
import { mcpOwner } from "../../domain/tools/application.js";
import type { Caller } from "../../domain/tools/call.js";
import { type PolicySubject, type ToolFilter, wholeServer } from "../../domain/tools/policy.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { blockedByFailure, notFound } from "./failures.js";
import { type BuiltTool, hostTool } from "./toolbox.js";

interface McpTools {
  readonly mayOffer: (name: string) => boolean;
  /** One subject for all the tools of each server, which need not be connected. */
  readonly servers: () => ReadonlyArray<PolicySubject>;
  readonly all: (session: Session, caller: Caller, hidden: ToolFilter) => Effect.Effect<ReadonlyArray<BuiltTool>>;
  readonly find: (
    name: string,
    session: Session,
    caller: Caller,
    hidden: ToolFilter,
  ) => Effect.Effect<BuiltTool, ToolError>;
}

/** MCP servers' tools, as the tool path takes them. A server is not connected for tools that the policy would hide. */
export const makeMcpTools: Effect.Effect<McpTools, never, McpConnections | Plugins> = Effect.gen(function* () {
  const mcp = yield* McpConnections;
  const plugins = yield* Plugins;
  const pluginId = mcpOwner.id;

  return {
    mayOffer: (name) => routeFor(mcp.routes(), name) !== undefined,

    servers: () =>
      mcp
        .routes()
        .filter(isLive)
        .map(({ server }) => wholeServer(server.safeName)),

    all: ({ sessionKey }, caller, hidden) =>
      Effect.map(
        mcp.tools(
          { sessionKey, requester: requesterOf(caller) },
          ({ server }) => !hidden(wholeServer(server.safeName)),
        ),
        (tools) => tools.map((tool) => hostTool(tool, mcpOwner)),
      ),

    find: (name, { sessionKey }, caller, hidden) => {
      const fix = hidden({ name, pluginId, optional: false });
      if (fix) return notFound(name, fix);
      const requester = requesterOf(caller);
      // A waiting plugin may be the server's resolver.
      return plugins.ensure({ for: "tool-list" }).pipe(
        Effect.flatMap(() => mcp.find({ sessionKey, requester }, name)),
        Effect.mapError((error): ToolError => {
          if (error._tag === "HostUnavailable") return error;
          if (error._tag === "RequiredPluginError") return blockedByFailure(name, error);
          if (error.code !== "mcp_not_connected")
            return new ToolFailed({ ...problemOf(error), toolName: name, pluginId });
          return notFound(
            name,
            requester ? `${error.message} ${error.fix}` : "Its server connects only for a named requester.",
          );
        }),
        Effect.flatMap((tool) =>
          tool
            ? Effect.succeed(hostTool(tool, mcpOwner))
            : notFound(name, "See `chela mcp list` for its server's tools."),
        ),
      );
    },
  };
});
