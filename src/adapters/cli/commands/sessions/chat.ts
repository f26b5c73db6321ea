import { type Command, InvalidArgumentError, Option } from "commander";
import type { AgentFlags } from "../../chat/agent.js";
import type { ChatFlags } from "../../chat/conversation.js";
import { withAddressOptions } from "../../client/options.js";
import type { Invocation } from "../../invocation.js";

const seconds = (text: string): number => {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError("Give a whole number of seconds, or 0 for no limit.");
  return Number(text);
};

export const addChatCommands = (program: Command, invocation: Invocation): void => {
  const command = (name: string, description: string): Command =>
    withAddressOptions(
      program
        .command(name)
        .description(description)
        .option("--agent <id>", "the agent (default: the config's)")
        .option("--session-key <key>", "the session (default: the agent's main one)")
        .option("--thinking <level>", "off, minimal, low, medium, high or xhigh")
        .addOption(new Option("--local", "run in this process, even if a gateway is there").conflicts(["url", "port"])),
    );

  command("agent", "Run one turn, and print the answer")
    .option("-m, --message <text>", "the message")
    .addOption(new Option("--message-file <path>", "read it from a file, or - for standard input").conflicts("message"))
    .option("--session-id <id>", "the session, by its id")
    .option("--model <model>", "provider/model or an alias, for this turn")
    .option("--channel <channel>", "the channel that plugins are told the message came from")
    .option("--deliver", "send the answer to a chat too (default: the session's last one)")
    .option("-t, --to <chat>", "that chat, on --channel")
    .option("--reply-to <chat>", "in place of --to")
    .option("--reply-channel <channel>", "in place of --channel, for the answer alone")
    .option("--reply-account <id>", "the channel's account")
    // OpenClaw's flag for its own log.
    .addOption(new Option("--verbose <level>").hideHelp())
    .option("--timeout <seconds>", "the turn's time limit (default: agents.defaults.timeoutSeconds)", seconds)
    .option("--json", "print JSON")
    .action(async (flags: AgentFlags) => (await import("../../chat/agent.js")).runAgent(invocation, flags));

  command("chat", "Talk with an agent; /help lists the commands").action(async (flags: ChatFlags) =>
    (await import("../../chat/conversation.js")).converse(invocation, flags),
  );
};
