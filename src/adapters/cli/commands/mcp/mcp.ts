import type { Command } from "commander";
import { DEFAULT_MCP_PORT } from "../../../mcp/server/limits.js";
import { repeated } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import { withListenFlags } from "../../listen-flags.js";
import type { ServeFlags } from "./serve.js";

export const addMcpCommands = (program: Command, invocation: Invocation): void => {
  const mcp = program.command("mcp").description("Work with the Model Context Protocol");

  mcp
    .command("list")
    .description("Connect the declared MCP servers, and show each one's state")
    .option("--json", "print JSON")
    .action(async () => (await import("./list.js")).listMcpServers(invocation));

  const serve = mcp
    .command("serve")
    .summary("Give the plugins' tools to an MCP client")
    .description("Give the plugins' tools to an MCP client. Here --plugin also takes npm:<package>.")
    .option("--plugin-config <[id=]json>", "settings for a plugin, over the config's; may be repeated", repeated)
    .option("--agent <id>", "as this agent, under its tool policy")
    .option("--session-key <key>", "put every client in this session (default: one for each)")
    .option("--verbose", "log at the debug level")
    .option("--http", "listen for streamable HTTP, in place of standard input; the flags below need it");
  withListenFlags(serve, String(DEFAULT_MCP_PORT)).action(async (flags: ServeFlags) =>
    (await import("./serve.js")).serveMcp(flags, invocation),
  );
};
