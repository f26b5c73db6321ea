import { type Command, Option } from "commander";
import type { Invocation } from "../invocation.js";
import { withListenFlags } from "../listen-flags.js";
import type { RunFlags } from "./gateway-run.js";

export const addGatewayCommands = (program: Command, invocation: Invocation): void => {
  const run = program
    .command("gateway")
    .description("Run a gateway, or talk to one")
    .command("run", { isDefault: true })
    .description("Load the plugins, and listen until stopped");
  withListenFlags(run, "gateway.port, else 18789")
    .option("--verbose", "log at the debug level")
    // Chela never needs a config file, so OpenClaw's flag for that has nothing to switch.
    .addOption(new Option("--allow-unconfigured").hideHelp())
    .action(async (flags: RunFlags) => (await import("./gateway-run.js")).runGateway(flags, invocation));
};
