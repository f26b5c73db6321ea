import { type Command, InvalidArgumentError } from "commander";
import type { Invocation } from "../invocation.js";
import type { AccountFlags } from "./channels-accounts.js";

/** An unset shell variable must not turn into the default account. */
const notBlank = (text: string): string => {
  if (text.trim() === "") throw new InvalidArgumentError("It is blank.");
  return text.trim();
};

export const addChannelSetupCommands = (channels: Command, invocation: Invocation): void => {
  const accounts = () => import("./channels-accounts.js");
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
    .action(async (_flags, command: Command) => (await import("./channels-add.js")).add(invocation, command));

  subcommand("remove", "Disable an account, or delete its settings")
    .option("--delete", "delete its settings from the config")
    .action(async (flags: AccountFlags) => (await accounts()).remove(invocation, flags));

  subcommand("login", "Sign an account in, as its channel does that")
    .option("--verbose", "let the channel say more")
    .action(async (flags: AccountFlags) => (await accounts()).login(invocation, flags));

  subcommand("logout", "Clear an account's saved sign-in").action(async (flags: AccountFlags) =>
    (await accounts()).logout(invocation, flags),
  );
};
