import type { Command } from "commander";
import { type ClientFlags, withAddressOptions, withClientOptions } from "../../client/options.js";
import type { Invocation } from "../../invocation.js";
import { addChannelSetupCommands } from "./setup.js";

export interface StatusFlags extends ClientFlags {
  readonly channel?: string;
  readonly probe?: boolean;
}

export interface SendFlags extends Omit<ClientFlags, "timeout"> {
  readonly channel?: string;
  readonly account?: string;
  readonly target?: string;
  readonly message?: string;
  readonly media?: ReadonlyArray<string>;
  readonly replyTo?: string;
  readonly threadId?: string;
  readonly silent?: boolean;
  readonly forceDocument?: boolean;
  readonly dryRun?: boolean;
}

const bodies = () => import("./channels-run.js");

export const addChannelsCommands = (program: Command, invocation: Invocation): void => {
  const channels = program.command("channels").description("Set up chat channels, and see how they are doing");
  channels
    .command("list")
    .description("List the channels' accounts, without a gateway")
    .option("--all", "also the channels that are not set up")
    .option("--json", "print JSON")
    .action(async ({ all }: { all?: boolean }) => (await bodies()).list(invocation, all === true));
  withClientOptions(channels.command("status").description("Show whether each account is connected"))
    .option("--channel <name>", "only this channel")
    .option("--probe", "have each account try its service")
    .action(async (flags: StatusFlags) => (await bodies()).status(invocation, flags));
  addChannelSetupCommands(channels, invocation);

  const message = program.command("message").description("Send messages on a channel");
  withAddressOptions(message.command("send").description("Send text or files to a chat"))
    .option("--channel <name>", "the channel (default: the only one that is set up)")
    .option("--account <id>", "its account (default: the channel's)")
    .option("-t, --target <chat>", "the recipient, as the channel spells it")
    .option("-m, --message <text>", "the text")
    .option("--media <path-or-url>", "a file to attach; may be repeated", (one, all: string[] = []) => [...all, one])
    .option("--reply-to <id>", "the message that it answers")
    .option("--thread-id <id>", "the thread")
    .option("--silent", "without a notification")
    .option("--force-document", "send images as files, uncompressed")
    .option("--dry-run", "only say where it would go")
    .option("--json", "print JSON")
    .action(async (flags: SendFlags) => (await bodies()).send(invocation, flags));
};
