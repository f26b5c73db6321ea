import { type Command, InvalidArgumentError } from "commander";
import type { Invocation } from "../../invocation.js";

const bodies = () => import("./pairing-run.js");

export interface PairingFlags {
  readonly channel?: string;
  readonly account?: string;
  readonly approved?: boolean;
  readonly notify?: boolean;
  readonly owner?: boolean;
}

/** An empty variable in a script must not come to mean every account. */
const notBlank = (value: string): string => {
  if (value.trim() === "") throw new InvalidArgumentError("It must not be blank.");
  return value;
};

export const addPairingCommands = (program: Command, invocation: Invocation): void => {
  const pairing = program.command("pairing").description("Decide who may send direct messages to a channel");
  const subcommand = (name: string, description: string): Command =>
    pairing
      .command(name)
      .description(description)
      .option(
        "--channel <channel>",
        "the channel, in place of the argument (default: the only one that pairs)",
        notBlank,
      )
      .option("--account <id>", "only this account of the channel", notBlank)
      .option("--json", "print JSON");
  const about = (name: "approve" | "dismiss" | "revoke", what: string, description: string): Command =>
    subcommand(name, description)
      .usage(`[options] [channel] <${what}>`)
      .argument(`<channel-or-${what}>`)
      .argument(`[${what}]`)
      .action(async (first: string, second: string | undefined, flags: PairingFlags) =>
        (await bodies())[name](invocation, second === undefined ? undefined : first, second ?? first, flags),
      );

  subcommand("list", "List the senders who are waiting")
    .argument("[channel]")
    .option("--approved", "list those who have been approved instead")
    .action(async (channel: string | undefined, flags: PairingFlags) =>
      (await bodies()).list(invocation, channel, flags),
    );
  about("approve", "code", "Let a waiting sender in")
    .option("--notify", "tell the sender")
    .option("--no-owner", "do not make the sender the command owner, even if there is none yet");
  about("dismiss", "code", "Drop a request; the sender may ask again");
  about("revoke", "sender", "End a sender's approval");
};
