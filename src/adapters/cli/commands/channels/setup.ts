import { type Command, InvalidArgumentError } from "commander";
import type { Invocation } from "../../invocation.js";
import type { AccountFlags } from "./accounts.js";

/** An unset shell variable must not turn into the default account. */
const notBlank = (text: string): string => {
  if (text.trim() === "") throw new InvalidArgumentError("It is blank.");
  return text.trim();
};

export const addChannelSetupCommands = (channels: Command, invocation: Invocation): void => {
  const accounts = () => import("./accounts.js");
  const subcommand = (name: string, description: string): Command =>
    channels
      .command(name)
      .description(description)
      .option("--channel <id>", "the channel", notBlank)
      .option("--account <id>", "the account (default: the channel's default one)", notBlank)
      .option("--json", "print JSON");

  // The other flags, and so the help, depend on the channel.
  subcommand("add", "Add or change an account: by the channel's flags, or with none by its wizard")
    .usage("[channel] [options]")
    .option("--name <name>", "a name to show for the account")
    .helpOption(false)
    .option("-h, --help", "show this help, with the channel's own flags if one is named")
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (_flags, command: Command) => (await import("./add.js")).add(invocation, command));

  /** As with `add`, the channel may be named without its flag. */
  const onAccount = (name: "remove" | "login" | "logout", description: string): Command =>
    subcommand(name, description)
      .argument("[channel]", "the same as --channel", notBlank)
      .action(async (named: string | undefined, flags: AccountFlags, command: Command) => {
        if (named && flags.channel && named !== flags.channel)
          command.error(`error: Both "${named}" and "${flags.channel}" are named. Name one channel.`);
        return (await accounts())[name](invocation, { ...flags, channel: flags.channel ?? named });
      });

  onAccount("remove", "Disable an account, or delete its settings").option(
    "--delete",
    "delete its settings from the config",
  );
  onAccount("login", "Sign an account in, as its channel does that").option("--verbose", "let the channel say more");
  onAccount("logout", "Clear an account's saved sign-in");
};
