import type { Settings } from "../config/settings.js";
import { about, type Diagnostic, type Problem } from "../diagnostics/diagnostic.js";
import type { ShippedServer } from "../plugins/candidate.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { ignoredIn, readEntry } from "./entry.js";
import { nameServers } from "./names.js";
import type { DeclaredServer } from "./server.js";

type Declarer = Pick<CatalogEntry, "id" | "source" | "mcpServers" | "mcpProblems" | "problem">;

/**
 * Every server: those of `mcp.servers`, then those of the enabled `plugins` in load order. The first to declare a name
 * has it whole, so that one's headers never go to another's URL. Disabled and broken servers keep their safe names.
 */
export const declaredServers = (
  settings: Settings,
  plugins: ReadonlyArray<Declarer>,
): { readonly servers: ReadonlyArray<DeclaredServer>; readonly diagnostics: ReadonlyArray<Diagnostic> } => {
  const servers = new Map<string, Omit<DeclaredServer, "safeName">>();
  const diagnostics: Diagnostic[] = [];

  const declare = ({ name, entry, location }: ShippedServer, plugin?: Declarer): void => {
    const report = (level: Diagnostic["level"], problem: Problem): void => {
      diagnostics.push(plugin ? about(plugin, level, { ...problem, location }) : { ...problem, level });
    };
    const earlier = servers.get(name);
    if (earlier?.pluginId !== undefined) {
      report("warn", {
        code: "mcp_server_shadowed",
        message: `Its MCP server "${name}" is not used: the plugin ${earlier.pluginId} has one of that name.`,
        fix: "Disable one of the two plugins, or declare the server in mcp.servers.",
      });
    }
    if (earlier) return;
    const at = plugin ? ["mcpServers", name] : ["mcp", "servers", name];
    const server = readEntry(entry, at);
    if (server.problem) report(server.enabled ? "error" : "warn", server.problem);
    else if (server.enabled) for (const problem of ignoredIn(entry, at)) report("warn", problem);
    servers.set(name, {
      name,
      ...server,
      ...(plugin && { pluginId: plugin.id }),
      // A plugin that is set aside runs nothing. The catalog has said why.
      ...(plugin?.problem && { problem: plugin.problem }),
    });
  };

  for (const [name, entry] of Object.entries(settings.mcp?.servers ?? {})) declare({ name, entry });
  for (const plugin of plugins) {
    for (const shipped of plugin.mcpServers ?? []) declare(shipped, plugin);
    for (const problem of plugin.mcpProblems ?? []) diagnostics.push(about(plugin, "error", problem));
  }
  return { servers: nameServers([...servers.values()]), diagnostics };
};
