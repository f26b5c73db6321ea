import * as Effect from "effect/Effect";
import { formatDiagnostic } from "../../../../domain/diagnostics/diagnostic.js";
import type { McpServerStatus } from "../../../../domain/mcp/status.js";
import { McpServers } from "../../../../services/mcp/mcp-servers.js";
import { toolHost } from "../../../presets/cli.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";

const rowOf = ({ name, state, tools, transport, target, resolverPluginId, pluginId }: McpServerStatus) => [
  name,
  state,
  state === "ready" ? String(tools.length) : "",
  transport,
  clip(resolverPluginId ? `for each requester, from ${resolverPluginId}` : (target ?? ""), 60),
  pluginId ?? "config",
];

/** The JSON is keyed by name, as OpenClaw's is. */
export const listMcpServers = async (invocation: Invocation): Promise<void> => {
  const { terminal, options } = invocation;
  const list = Effect.flatMap(McpServers, (servers) => servers.list);
  const servers = await runOn(toolHost(options), Effect.zipRight(blameLivePlugins(invocation), list));
  if (terminal.wantsJson) return terminal.json(Object.fromEntries(servers.map((server) => [server.name, server])));
  if (servers.length === 0)
    return terminal.print("No MCP server is declared. Add one under mcp.servers in the config.");
  terminal.print(
    ...table([["SERVER", "STATE", "TOOLS", "TRANSPORT", "ADDRESS", "DECLARED BY"], ...servers.map(rowOf)]),
  );
  for (const { error } of servers) if (error) terminal.print("", formatDiagnostic(error));
};
