import type { Command } from "commander";
import type { Invocation } from "../../invocation.js";

export interface SessionFlags {
  readonly agent?: string;
  readonly limit?: string;
  readonly active?: string;
  readonly search?: string;
}

export const addSessionsCommands = (program: Command, invocation: Invocation): void => {
  const actions = () => import("./sessions-run.js");
  const sessions = program.command("sessions").description("List, show and delete sessions, without a gateway");
  const subcommand = (name: string, description: string): Command =>
    sessions
      .command(name, { isDefault: name === "list" })
      .description(description)
      .option("--agent <id>", "of this agent")
      .option("--json", "print JSON");

  subcommand("list", "List sessions, the most recently used first")
    .option("--active <minutes>", "only those used in this time")
    .option("--search <text>", "only those with this in their key, label or id")
    .option("--limit <count>", "at most this many, or all (default: 100)")
    .action(async (flags: SessionFlags) => (await actions()).listSessions(invocation, flags));

  subcommand("show", "Show a session and its messages")
    .argument("<key>")
    .option("--limit <count>", "the last so many messages, or all (default: 50)")
    .action(async (key: string, flags: SessionFlags) => (await actions()).showSession(invocation, key, flags));

  subcommand("delete", "Delete a session, with its transcript and what plugins keep on it")
    .argument("<key>")
    .action(async (key: string, flags: SessionFlags) => (await actions()).deleteSession(invocation, key, flags));
};
